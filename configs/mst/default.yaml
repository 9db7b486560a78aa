description: First order, with a second-stage labeller
decoder: eisner
epochs: 12
single_root: auto
column_dropout: 0.1
word_dropout: 1
largest_step: 0.02
minibatch: 16
pruner:
  features: [pruner]
  epochs: 3
  rate: 0.05
  most_heads: 10
  threshold: 5
  training_threshold: 7
  dropout: 0
  weights_per_word: 4
  max_bits: 22
arcs:
  features: [arcs]
  dropout: 0.2
  weights_per_word: 32
  max_bits: 23
labels:
  features: [labels, tree-labels]
  margin: 70
  dropout: 0.15
  weights_per_word: 32
  max_bits: 22
