# The lemma rule of a word that is not in the dictionary, given its tag (guide1) and its FEATS (guide2).
- w.guide1_label w.shape|w.guide2_label|w.prefix2|w.prefix4|w.stem|w.rest|w.suffix1|w.suffix2|w.suffix3|w.suffix4|w.suffix5
- w.guide1_label w.guide2_label w.suffix1|w.suffix2|w.suffix3
- w.suffix2|w.suffix3|w.suffix4|w.suffix6|w.rest
