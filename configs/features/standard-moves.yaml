# More for arc-standard and its relatives, where s1 may also hang from s0.
- s1.upos s1.llabels|s1.rlabels s0.xpos|s0.lemma
- s1.upos s0.upos s1.ldep.lemma|s1.ledge.form|s1.redge.form|s1.suffix2|s0.rlabels|direction(s1,s0)
- s1.upos s0.upos s1-1.upos|s1+1.upos s0-1.upos|s0+1.upos
- s1.form s0.upos distance(s1,s0)
- s1.upos s0.upos s1.feats[*]
- s2.xpos|s2.lemma|s2.feats s1.upos s0.upos
- s1.lemma s2.lemma
