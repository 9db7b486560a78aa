description: Beam search with global learning
extends: default
system: arc-eager
beam: 16
epochs: 15
moves:
  margin: 200
  dropout: 0.2
