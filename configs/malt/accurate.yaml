description: Beam search with global learning
extends: default
beam: 16
epochs: 15
moves:
  margin: 200
  dropout: 0.2
