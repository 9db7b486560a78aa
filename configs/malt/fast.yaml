description: The default with a fifth of the features, and tables that fit the processor's cache
extends: default
moves:
  features: [moves-fast, auto]
  margin: 40
  dropout: 0.15
  max_bits: 21
  shortcut_errors: 0.006
labels:
  features: [labels-fast]
  margin: 20
  dropout: 0.05
  max_bits: 20
  shortcut_errors: 0.015
