description: Tokenizer, and a pretrained encoder for tags, lemmas and trees; needs the neural extra
parser: mst:transformer
