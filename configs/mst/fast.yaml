description: First order
extends: default
