# Three dependents in a row on one side of h: t, s, then d.
- h.upos t.upos s.upos d.upos side
- t.xpos s.xpos d.xpos side
- h.upos t.xpos d.xpos side
- h.lemma t.upos s.upos d.upos side
- t.lemma s.upos d.upos side
- t.upos s.lemma d.upos side
- t.upos s.upos d.lemma side
- t.feats d.feats side
