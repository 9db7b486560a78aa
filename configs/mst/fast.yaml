description: First order
extends: default
order: 1
largest_step: 0.02
