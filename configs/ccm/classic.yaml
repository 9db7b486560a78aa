description: Klein and Manning's model of 2002, with their smoothing
extends: default
constituent_smoothing: 2
distituent_smoothing: 8
