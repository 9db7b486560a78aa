description: Klein and Manning's model of 2004, by plain EM on sentences of up to ten words
extends: default
extended_valence: false
smoothing: 0
length_bias: 0
leaves: []
