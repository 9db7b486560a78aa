description: Tokenizer, tagger and graph parser
parser: mst
tagger:
  folds: 4
