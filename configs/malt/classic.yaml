description: MaltParser of 2006, which is greedy pseudo-projective arc-eager with a static oracle
extends: default
system: arc-eager
oracle: static
projectivize: head
moves:
  features: [classic-moves]
  guided: [classic-guided-moves]
labels:
  features: [classic-labels]
  guided: [classic-guided-labels]
