description: Fine-tunes a pretrained encoder, and needs only words; needs the neural extra
encoder: FacebookAI/xlm-roberta-base
decoder: chu-liu-edmonds
epochs: 20
single_root: auto
calibrate: true
device: auto
rate: 0.002
encoder_rate: 0.00005
weight_decay: 0.01
updates: 200
dropout: 0.1
scorer:
  arcs: 256
  labels: 128
  dropout: 0.2
  smoothing: 0.03
  most_heads: 12
  threshold: 12
