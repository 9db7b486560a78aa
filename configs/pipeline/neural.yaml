description: Tokenizer, and a BiLSTM for tags, lemmas and trees; needs the neural extra to train
parser: mst:neural
