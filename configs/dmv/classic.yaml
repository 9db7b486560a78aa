description: Klein and Manning's model of 2004, by plain EM on sentences of up to ten words
extends: default
max_length: 10
iterations: 40
initialiser: harmonic
extended_valence: false
smoothing: 0
length_bias: 0
leaves: []
