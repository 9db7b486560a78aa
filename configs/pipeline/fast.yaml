description: Tokenizer, tagger and transition parser
parser: malt
