# Siblings s and d with their head h and its head g.
- g.upos h.upos s.upos d.upos direction(g,h) side
- g.xpos h.xpos s.upos d.upos side
- g.upos s.xpos d.xpos direction(g,h) side
- g.lemma h.upos s.upos d.upos side
- g.upos h.lemma s.upos d.upos side
- g.upos h.upos s.lemma d.upos direction(g,h) side
- g.upos h.upos s.upos d.lemma direction(g,h) side
- g.upos h.feats s.upos d.upos direction(g,h) side
