description: Three linear classifiers, for tokens, sentences and multiword tokens
epochs: 15
variation: 0.25
longest_sentence: 300
keep: []
abbreviations: []
tokens:
  features: [token-gaps]
  rate: 0.07
  dropout: 0.15
  weights_per_word: 16
  max_bits: 21
sentences:
  features: [sentence-ends]
  rate: 0.12
  dropout: 0.3
  weights_per_word: 8
  max_bits: 20
multiwords:
  features: [multiwords]
  rate: 0.5
  dropout: 0.2
  weights_per_word: 32
  max_bits: 20
