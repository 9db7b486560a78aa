# The label of the arc from h to d, from UPOS and d's subtree.
- d.upos
- d.upos h.upos
- d.upos|h.upos direction(h,d)
- h.upos d.upos direction(h,d)|distance(h,d)
- d.upos d.llabels|d.rlabels h.upos
- d.upos h.llabels|h.rlabels direction(h,d)
- d.upos d.ldep.upos|d.rdep.upos h.upos
- d.upos d.inner.label h.upos direction(h,d)
- d.upos d-1.upos d+1.upos
