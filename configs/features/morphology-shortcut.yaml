# For the words whose FEATS follow from the form and its tag.
- w.guide1_label w.form|w.suffix2|w.guide3_label|w.guide2_label
