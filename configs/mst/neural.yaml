description: A BiLSTM with a biaffine scorer; needs the neural extra
decoder: chu-liu-edmonds
epochs: auto
usual_epochs: 50
single_root: auto
column_dropout: 0.1
guide_dropout: 0.5
word_dropout: 2
calibrate: true
device: auto
rate: 0.006
weight_decay: 0.05
updates: 64
taught_dropout: 0.33
tagging: false
tags:
  width: 128
  dropout: 0.1
  weight: 1
network:
  affixes: [prefix1, prefix2, prefix3, prefix4, prefix5, suffix1, suffix2, suffix3, suffix4, suffix5, suffix6]
  embedding: 128
  hidden: 128
  layers: 2
  input_dropout: 0.33
  dropout: 0.33
  vectors: null
  most_vectors: 200000
scorer:
  arcs: 128
  labels: 64
  dropout: 0.2
  smoothing: 0.05
  most_heads: 12
  threshold: 12
