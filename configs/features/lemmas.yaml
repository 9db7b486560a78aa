# The lemma rule of a word that is not in the dictionary.
- w.guide1_label w.shape|w.guide2_label|w.prefix2|w.prefix4|w.lemma|w.suffix1|w.suffix2|w.suffix3|w.suffix4|w.suffix5|w.suffix6
- w.guide1_label w.guide2_label w.suffix1|w.suffix2|w.suffix3|w.suffix4
