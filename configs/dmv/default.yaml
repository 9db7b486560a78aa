description: Smoothing, a bias to short arcs, and function words as leaves
tags: upos
max_length: 10
iterations: 30
initialiser: harmonic
extended_valence: false
smoothing: 1
length_bias: 0.2
leaves: [ADP, ADV, AUX, CCONJ, DET, NUM, PART, PRON, SCONJ]
