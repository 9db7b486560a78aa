description: MaltParser of 2006, which is greedy pseudo-projective arc-eager with a static oracle
extends: default
unique_labels: []
oracle: static
projectivize: head
moves:
  features: [classic-moves]
  guided: [classic-guided-moves]
  shortcut: []
labels:
  features: [classic-labels]
  guided: [classic-guided-labels]
  shortcut: []
