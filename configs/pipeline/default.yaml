description: Tokenizer, tagger and graph parser
parser: mst
