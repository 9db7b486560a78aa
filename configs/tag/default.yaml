description: Greedy from left to right; first the tags, then FEATS, then lemmas
epochs: 12
folds: 4
word_dropout: 1
tags:
  features: [tags]
  margin: 60
  dropout: 0.2
  weights_per_word: 64
  max_bits: 23
  shortcut: [tags-shortcut]
  shortcut_errors: 0.005
morphology:
  features: [morphology]
  margin: 100
  dropout: 0.2
  weights_per_word: 64
  max_bits: 22
  shortcut: [morphology-shortcut]
  shortcut_errors: 0.003
lemmas:
  features: [lemmas]
  margin: 5
  dropout: 0.15
  weights_per_word: 32
  max_bits: 21
