description: A BiLSTM with a biaffine scorer; needs the neural extra
decoder: chu-liu-edmonds
epochs: auto
usual_epochs: 40
single_root: auto
column_dropout: 0.1
guide_dropout: 0.5
word_dropout: 1
calibrate: true
device: auto
rate: 0.004
weight_decay: 0.05
updates: 160
taught_dropout: 0.35
tagging: false
tags:
  width: 128
  dropout: 0.1
  weight: 0.7
network:
  affixes: [prefix1, prefix2, prefix3, prefix4, prefix5, suffix1, suffix2, suffix3, suffix4, suffix5, suffix6]
  embedding: 128
  hidden: 144
  layers: 2
  input_dropout: 0.27
  dropout: 0.27
  vectors: null
  most_vectors: 200000
scorer:
  arcs: 128
  labels: 64
  dropout: 0.2
  smoothing: 0.05
  most_heads: 12
  threshold: 7
