description: Extended valence, smoothing, a bias to short arcs, and function words as leaves
tags: upos
max_length: 15
iterations: 40
initialiser: harmonic
extended_valence: true
smoothing: 1
length_bias: 0.1
leaves: [ADP, AUX, CCONJ, DET, PART, SCONJ]
