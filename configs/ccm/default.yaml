description: The Constituent-Context Model, with heavy smoothing of distituents
tags: upos
max_length: 10
iterations: 20
constituent_smoothing: 2
distituent_smoothing: 400
