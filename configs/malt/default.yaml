description: Greedy arc-hybrid with swap, trained with exploration
system: arc-hybrid-swap
epochs: 25
single_root: auto
unique_labels: []
direction: left-to-right
oracle: dynamic
exploration: 0.9
beam: 1
projectivize: auto
covered_roots: none
lifting_order: shortest
allow_reduce: false
allow_shift: true
root_label: null
column_dropout: 0.1
guide_dropout: 0.1
word_dropout: 1
moves:
  features: [moves, auto]
  guided: [guided-moves]
  margin: 100
  dropout: 0.3
  weights_per_word: 64
  max_bits: 23
labels:
  features: [labels]
  guided: [guided-labels]
  margin: 70
  dropout: 0.15
  weights_per_word: 32
  max_bits: 22
