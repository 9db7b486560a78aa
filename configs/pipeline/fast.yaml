description: Tokenizer, tagger and transition parser
parser: malt
tagger:
  folds: 4
