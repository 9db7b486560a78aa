description: Third order, with arc swapping
extends: default
order: 3
epochs: 20
pruner:
  threshold: 5.5
  training_threshold: 6.5
