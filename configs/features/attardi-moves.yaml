# More for the moves that link s0 with s2 or s3.
- s2.lemma|s2.xpos|s3.xpos s0.lemma|s0.xpos
- s2.upos s0.upos agreement(s2,s0)|s0.llabels|s2.rlabels
- s3.upos s0.upos agreement(s3,s0)
