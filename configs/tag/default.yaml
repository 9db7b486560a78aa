description: Greedy from left to right; first the tags, then FEATS, then lemmas
epochs: 12
folds: 4
word_dropout: 0.5
tags:
  features: [tags]
  margin: 30
  dropout: 0.2
  weights_per_word: 64
  max_bits: 23
morphology:
  features: [morphology]
  margin: 20
  dropout: 0.15
  weights_per_word: 32
  max_bits: 22
lemmas:
  features: [lemmas]
  margin: 10
  dropout: 0.15
  weights_per_word: 8
  max_bits: 21
