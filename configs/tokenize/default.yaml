description: Three linear classifiers, for tokens, sentences and multiword tokens
epochs: 10
variation: 0.25
longest_sentence: 300
keep: []
abbreviations: []
tokens:
  features: [token-gaps]
  rate: 0.1
  dropout: 0.1
  weights_per_word: 16
  max_bits: 21
sentences:
  features: [sentence-ends]
  rate: 0.05
  dropout: 0.1
  weights_per_word: 4
  max_bits: 20
multiwords:
  features: [multiwords]
  rate: 0.2
  dropout: 0.1
  weights_per_word: 16
  max_bits: 20
