# More for 2-planar, which must know when the inactive stack holds a word for b0.
- t0.xpos|t0.lemma|t1.xpos b0.upos b0.label
- t0.upos t0.label b0.upos b0.label
- t1.upos t1.label b0.upos b0.label
- direction(t0,s0) b0.label b0.upos
- t0.upos b0.upos agreement(t0,b0)
