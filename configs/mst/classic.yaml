description: MSTParser of 2006, with siblings, arc swapping and a second-stage sequence labeller
extends: default
decoder: swap
epochs: 10
arcs:
  features: [classic-arcs]
siblings:
  features: [classic-siblings]
grandparents:
  features: []
crossings:
  features: []
