# More for the systems in which s0 may already have its head.
- s0.label
- s0.label s0.xpos|s0.form|b0.form|b0.xpos|b0.feats|b0.llabels
- s0.label s0.upos b0.upos
- s0.label b0.upos b1.upos|s0.head.label|s0.head.upos|s0.head.rlabels|distance(s0,b0)
- s0.head.upos s0.upos b0.upos|b0.form|s0.head.head.upos
- s0.head.lemma b0.lemma|b0.upos|b0.ldep.lemma
- s0.upos b0.upos s1.label
- s0.upos s0.rlabels b0.upos b0.llabels
