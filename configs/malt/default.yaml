description: Greedy arc-hybrid with swap, trained with exploration
system: arc-hybrid-swap
epochs: 25
single_root: auto
exploration: 0.9
column_dropout: 0.1
word_dropout: 1
moves:
  features: [hybrid-moves]
  margin: 100
  dropout: 0.3
  weights_per_word: 64
  max_bits: 23
labels:
  features: [labels]
  margin: 70
  dropout: 0.15
  weights_per_word: 32
  max_bits: 22
