# The arc from h to d (after McDonald et al. 2005).
- h.form|h.lemma|h.xpos|d.form|d.lemma|d.xpos distance(h,d)
- h.xpos d.xpos direction(h,d)|distance(h,d)
- h.upos d.upos direction(h,d)|distance(h,d)
- h.lemma d.lemma|d.xpos|d.upos direction(h,d)
- h.form d.form|d.xpos direction(h,d)
- h.xpos|h.upos d.form|d.lemma direction(h,d)
- h.upos d.form distance(h,d)
- h.lemma|h.form|h.suffix2|h.feats d.upos distance(h,d)
- h.lemma d.lemma
# Morphology
- h.suffix3|h.suffix2|h.feats h.upos d.upos direction(h,d)
- h.upos d.upos d.suffix3|d.suffix2|d.feats direction(h,d)
- h.feats d.feats direction(h,d)
- h.lemma d.feats
- h.upos d.feats|d.suffix2 distance(h,d)
- h.upos d.upos direction(h,d) agreement(h,d)
- h.upos d.upos agree(h.feats[*],d.feats[*])
- h.shape d.shape h.upos direction(h,d)
- h.shape d.shape distance(h,d)
# Neighbours
- h.upos h-1.upos|h+1.upos d-1.upos|d+1.upos d.upos direction(h,d)|distance(h,d)
- h.xpos d.xpos h-1.xpos|h+1.xpos|d-1.xpos|d+1.xpos direction(h,d)
- h.upos d.upos h-1.upos|h+1.upos|d-1.upos|d+1.upos distance(h,d)
- h.upos d.upos h-1.form|h+1.form|d-1.form|d+1.form|h-2.form|h+2.form|d-2.form|d+2.form direction(h,d)
- h.upos d.upos h-1.feats|h+1.feats|d-1.feats|d+1.feats|d-3.upos|d+3.upos direction(h,d)
- h.upos d.upos h-1.upos h-2.upos|h+1.upos direction(h,d)
- h.upos d.upos h+1.upos h+2.upos direction(h,d)
- h.upos d.upos d-1.upos d-2.upos|d+1.upos direction(h,d)
- h.upos d.upos d+1.upos d+2.upos direction(h,d)
- h.lemma d-1.lemma|d-2.lemma|d+1.lemma d.upos
- h-1.upos|h+1.upos d.form h.upos direction(h,d)
# The words between
- h.upos d.upos direction(h,d) between(h,d,*)
- h.xpos d.xpos direction(h,d) between(h,d,h.upos)|between(h,d,d.upos)
- d.form direction(h,d) h.upos between(h,d,h.upos)
- h.upos d.upos direction(h,d) d-1.form between(h,d,h.upos)
