description: MSTParser of 2006, with siblings, arc swapping and a second-stage sequence labeller
extends: default
decoder: swap
epochs: 10
unique_labels: []
arcs:
  features: [classic-arcs]
  guided: [classic-guided-arcs]
siblings:
  features: [classic-siblings]
  guided: []
grandparents:
  features: []
crossings:
  features: []
labels:
  guided: [classic-guided-labels]
  shortcut: []
