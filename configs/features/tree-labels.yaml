# More for a label, when the whole tree is known.
- d.upos h.upos h.head.upos direction(h.head,h)
- d.upos d.outer.xpos|d.outer.lemma|d.outer.feats direction(h,d)
- d.upos d.inner.upos d.outer.upos direction(h,d)
- d.upos h.ldep.xpos|h.rdep.xpos|h.rdep.lemma|h.ldep2.lemma direction(h,d)
- d.upos h.lvalency h.rvalency
