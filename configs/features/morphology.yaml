# FEATS, or a large XPOS, given the first pass's tags (guide1) and the previous pass's choices (guide2).
# Most templates leave out the tag, so that all tags learn together what an ending says about case or number.
- w.guide1_label|w.guide2_label|w.form|w.lemma|w.shape|w.prefix1|w.prefix2|w.prefix3|w.prefix4|w.prefix6
- w.suffix1|w.suffix2|w.suffix3|w.suffix4|w.suffix5|w.suffix6|w.suffix7
- w.form:suffix3:prefix2|w.form:suffix4:prefix2|w.form:suffix5:prefix2|w.form:suffix6:prefix2
- w.guide1_label w.suffix2|w.form
- w-1.form|w-2.form|w+1.form|w+2.form|w-1.suffix2|w+1.suffix2|w+1.suffix3|w+2.suffix2
- w+1.guide1_label|w-2.guide1_label
- w+1.guide1_label w+2.guide1_label|w.form
- w.form w-1.guide1_label|w+1.suffix2
- w.suffix2 w+1.suffix2
- w-1.guide1_label w-1.label
- w-2.guide1_label w-2.label
- w-3.guide1_label w-3.label
- w-1.guide1_label w-1.label w.suffix2|w.guide3_label
# guide3_label is the set of values that a form had in training, and guide4_label the usual one of its stem's other forms.
- w.guide3_label|w+1.guide3_label|w+2.guide3_label|w.guide4_label|w.rest
- w+1.guide3_label w.guide3_label|w.suffix2|w+1.guide1_label
- w.guide4_label w.rest|w.suffix2
