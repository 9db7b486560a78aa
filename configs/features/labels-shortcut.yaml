# For the arcs whose label is plain.
- h.xpos d.xpos direction(h,d)
- h.upos d.lemma direction(h,d)
- h.upos d.feats direction(h,d)
- d.upos h.upos d.llabels
- h.lemma d.upos direction(h,d)
- d.upos d.ldep.lemma h.upos
- h.upos d.upos distance(h,d)
