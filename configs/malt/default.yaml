description: Greedy arc-hybrid with swap, trained with exploration
system: arc-hybrid-swap
epochs: 20
single_root: auto
exploration: 0.9
column_dropout: 0.1
word_dropout: 0.25
moves:
  features: [hybrid-moves]
  margin: 60
  dropout: 0.2
  weights_per_word: 32
  max_bits: 24
labels:
  features: [labels]
  margin: 30
  dropout: 0.2
  weights_per_word: 32
  max_bits: 24
