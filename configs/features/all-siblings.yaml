# Any two dependents s and d of h, s before d. Two with the same case or marker often stand for a repeated label.
- h.upos s.upos d.upos direction(h,s) direction(h,d)
- h.upos s.xpos d.xpos direction(h,s) direction(h,d)
- h.upos s.feats d.feats
- h.upos s.lemma d.upos direction(h,s) direction(h,d)
- h.upos s.upos d.lemma direction(h,s) direction(h,d)
- h.lemma s.upos d.upos direction(h,s) direction(h,d)
- s.lemma d.lemma direction(h,s) direction(h,d)
- h.upos s.suffix2 d.suffix2
