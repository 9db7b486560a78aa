description: A BiLSTM that scores greedy transitions; needs the neural extra
system: arc-hybrid
epochs: auto
usual_epochs: 40
single_root: auto
direction: left-to-right
oracle: dynamic
exploration: 0.9
beam: 1
projectivize: auto
covered_roots: none
lifting_order: shortest
allow_reduce: false
allow_shift: true
root_label: null
column_dropout: 0.1
guide_dropout: 0.5
word_dropout: 1
device: auto
rate: 0.005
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
  input_dropout: 0.3
  dropout: 0.35
  vectors: null
  most_vectors: 200000
moves:
  addresses: [s1, s0, b0]
  features: ["distance(s0,b0)", "distance(s1,s0)", s0.ldep.label, s0.rdep.label, b0.ldep.label, s1.rdep.label]
  width: 96
  pairs: [s0 b0, s1 s0]
  pair_width: 48
  dropout: 0.2
labels:
  addresses: [h, d]
  features: ["distance(h,d)", d.ldep.label, d.rdep.label]
  width: 64
  pairs: [h d]
  pair_width: 32
  dropout: 0.2
