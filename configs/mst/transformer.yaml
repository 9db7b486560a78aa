description: Fine-tunes a pretrained encoder, and needs only words; needs the neural extra
encoder: FacebookAI/xlm-roberta-base
int8: true
decoder: chu-liu-edmonds
epochs: auto
usual_epochs: 3
single_root: auto
calibrate: true
device: auto
rate: 0.002
encoder_rate: 0.0001
weight_decay: 0.01
updates: 440
dropout: 0.1
taught_dropout: 1
tagging: true
tags:
  width: 256
  dropout: 0.1
  weight: 0.35
scorer:
  arcs: 256
  labels: 128
  dropout: 0.2
  smoothing: 0.03
  most_heads: 12
  threshold: 12
