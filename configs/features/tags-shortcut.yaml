# For the words whose tag is plain.
- w.form|w.suffix3
- w.guide1_label w-1.label|w+1.guide1_label|w.shape
- w.form w-1.label
