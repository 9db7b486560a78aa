description: From UPOS alone, for a language that has no treebank
extends: default
epochs: 4
column_dropout: 0
pruner:
  features: [delexicalised-pruner]
arcs:
  features: [delexicalised-arcs]
  max_bits: 20
siblings:
  features:
    - h.upos s.upos d.upos side
    - s.upos d.upos side
    - s.upos d.upos h.upos distance(s,d)
  max_bits: 18
grandparents:
  features:
    - g.upos h.upos d.upos
    - g.upos h.upos d.upos direction(g,h) side
  max_bits: 18
crossings:
  features:
    - direction(h,d)
    - h.upos d.upos
grand_siblings:
  features: [g.upos h.upos s.upos d.upos side]
tri_siblings:
  features: [h.upos t.upos s.upos d.upos side]
labels:
  features: [delexicalised-labels]
  margin: 30
  max_bits: 21
