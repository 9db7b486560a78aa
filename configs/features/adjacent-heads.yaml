# The heads of two adjacent words: h of d, and a of d+1.
- d.upos d+1.upos h.upos a.upos direction(h,d) direction(a,d+1) direction(h,a)
- d.xpos d+1.xpos distance(h,d) direction(a,d+1) direction(h,a)
- d.lemma d+1.upos direction(h,d) direction(a,d+1) direction(h,a)
- d.upos d+1.lemma direction(h,d) direction(a,d+1) direction(h,a)
- d.upos d+1.upos direction(h,d) distance(a,d+1) direction(h,a)
