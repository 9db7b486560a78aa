# The tag of the word w. `label` is the tag just chosen for an earlier word.
- w.form|w.shape|w.prefix1|w.prefix2|w.prefix3|w.prefix4|w.suffix1|w.suffix2|w.suffix3|w.suffix4|w.suffix5|w.lemma
- w-1.label|w-2.label|w-1.form|w-2.form|w+1.form|w+2.form|w-1.suffix3|w+1.suffix3|w+1.suffix2|w+1.prefix3|w+2.suffix2
- w.form w.shape|w-1.label|w-1.form|w+1.form|w+1.suffix2|w+1.shape|w+2.form
- w-1.label w-2.label|w.suffix2|w.shape|w+1.form|w+1.suffix2|w-1.form
- w-1.label w-2.label w-3.label|w.form
- w.shape w.suffix2|w.suffix3|w.prefix2|w+1.form
- w.shape w-1.shape w+1.shape
- w.shape w+1.shape w+2.shape
- w+1.form w+2.form|w-1.form
- w.prefix2 w.suffix2
# guide1_label is the set of tags that a form had in training.
- w.guide1_label|w+1.guide1_label|w+2.guide1_label
- w.guide1_label w-1.label|w+1.guide1_label|w.shape|w.suffix2
- w+1.guide1_label w+2.guide1_label|w.form|w-1.label|w.suffix2
- w-1.label w.guide1_label w+1.guide1_label
- w.guide1_label w+1.guide1_label w+2.guide1_label
# guide4_label is the usual tag of the other forms with this one's stem.
- w.guide4_label|w.rest|w.suffix6|w.form:suffix3:prefix2|w.form:suffix4:prefix2|w.form:suffix5:prefix2
- w.guide4_label w.rest|w.suffix2
