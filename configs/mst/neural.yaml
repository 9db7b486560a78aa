description: A BiLSTM with a biaffine scorer; needs the neural extra
decoder: chu-liu-edmonds
epochs: 80
single_root: auto
column_dropout: 0.1
guide_dropout: 0.5
word_dropout: 2
calibrate: true
device: auto
rate: 0.006
weight_decay: 0.05
updates: 64
network:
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
