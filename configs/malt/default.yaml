description: Greedy pseudo-projective arc-eager, trained with exploration
system: arc-eager
epochs: 25
single_root: auto
unique_labels: auto
direction: left-to-right
oracle: dynamic
exploration: 0.9
beam: 1
beam_lead: 3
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
  shortcut: [moves-shortcut]
  shortcut_errors: 0.002
labels:
  features: [labels]
  guided: [guided-labels]
  margin: 70
  dropout: 0.15
  weights_per_word: 32
  max_bits: 22
  shortcut: [labels-shortcut]
  shortcut_errors: 0.005
