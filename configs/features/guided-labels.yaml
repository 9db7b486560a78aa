# Also the guide's labels around the arc.
- classic-guided-labels
- d.guide_label h.guide_label direction(h,d)
- d.guide_label d.guide_head.upos h.upos direction(h,d)
- d.guide_label d.llabels|d.lemma|d.feats
- d.upos h.guide_llabels|h.guide_rlabels direction(h,d)
