description: Third order, with the heads of adjacent words and whole sequences of dependents
extends: default
order: 3
global_parts: true
epochs: 24
pruner:
  threshold: 5.5
  training_threshold: 6.5
arcs:
  dropout: 0.35
siblings:
  dropout: 0.3
grandparents:
  dropout: 0.3
all_siblings:
  features: []
valencies:
  features: []
labels:
  margin: 100
  dropout: 0.2
  max_bits: 23
