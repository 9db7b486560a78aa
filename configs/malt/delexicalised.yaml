description: From UPOS alone, for a language that has no treebank
extends: default
epochs: 6
column_dropout: 0
moves:
  features: [delexicalised-moves]
  margin: 50
  weights_per_word: 16
  max_bits: 21
labels:
  features: [delexicalised-labels]
  margin: 30
  weights_per_word: 16
  max_bits: 21
