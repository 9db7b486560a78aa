# The same for the label, once the move has made its arc.
- d.form|d.lemma|d.xpos|d.feats|h.form|h.lemma|h.xpos|h.feats|h.label|d+1.xpos|d.ldep.label direction(h,d)
- d.form|d.xpos|d.feats h.form|h.xpos|h.feats|h.label|d+1.xpos|d+2.xpos|d+1.form|d.ldep.label|d.rdep.label|d.inner.label
- d.xpos h.xpos direction(h,d)
- d.xpos h.ldep.label|s1.xpos
- d.lemma h.lemma
