description: Second order, with arc swapping
order: 2
decoder: auto
global_parts: false
iterations: auto
temperature: 0.2
time_limit: 10
epochs: 16
single_root: auto
unique_labels: auto
column_dropout: 0.1
guide_dropout: 0.5
word_dropout: 1
largest_step: 0.005
k_best: 1
punctuation_loss: true
minibatch: 32
calibrate: true
pruner:
  features: [pruner]
  guided: [guided-pruner]
  epochs: 3
  rate: 0.05
  most_heads: 10
  threshold: 4.5
  training_threshold: 6
  dropout: 0
  weights_per_word: 4
  max_bits: 22
arcs:
  features: [arcs]
  guided: [guided-arcs]
  dropout: 0.2
  weights_per_word: 32
  max_bits: 23
siblings:
  features: [siblings]
  guided: [guided-siblings]
  dropout: 0.2
  weights_per_word: 16
  max_bits: 22
grandparents:
  features: [grandparents]
  guided: [guided-grandparents]
  dropout: 0.2
  weights_per_word: 16
  max_bits: 22
crossings:
  features: [crossings]
  guided: [guided-crossings]
  dropout: 0.2
  weights_per_word: 1
  max_bits: 18
grand_siblings:
  features: [grand-siblings]
  guided: []
  dropout: 0.2
  weights_per_word: 8
  max_bits: 21
tri_siblings:
  features: [tri-siblings]
  guided: []
  dropout: 0.2
  weights_per_word: 4
  max_bits: 20
all_siblings:
  features: [all-siblings]
  guided: []
  dropout: 0.2
  weights_per_word: 8
  max_bits: 21
adjacent_heads:
  features: [adjacent-heads]
  guided: []
  dropout: 0.2
  weights_per_word: 8
  max_bits: 21
valencies:
  features: [valencies]
  guided: []
  dropout: 0.2
  weights_per_word: 2
  max_bits: 19
sequences:
  features: [sequences]
  guided: []
  dropout: 0.2
  weights_per_word: 4
  max_bits: 20
labels:
  features: [labels, tree-labels]
  guided: [guided-labels]
  margin: 70
  dropout: 0.15
  weights_per_word: 32
  max_bits: 22
  shortcut: [labels-shortcut]
  shortcut_errors: 0.005
