# More for the systems that swap: which words are out of order, and whether s0 belongs with a later word.
- direction(s1,s0) direction(s0,b0) direction(b0,b1) s0.upos b0.upos
- direction(s1,s0) direction(s0,b0) s1.upos s0.upos
- equal(b0.position,n0.position) s0.upos|s0.lemma|b0.lemma|b0.xpos b0.upos
- s0.upos n0.upos agreement(s0,n0) direction(b0,n0)
- s0.upos b1.upos agreement(s0,b1)
- s0.upos b2.upos agreement(s0,b2)
- s0.lemma b0.upos b1.upos|b2.upos
- s0.upos s0.llabels b0.lemma
