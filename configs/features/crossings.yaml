# The arc from h to d, once for each arc that crosses it.
- direction(h,d)
- distance(h,d)
- h.upos|d.upos|h.lemma|d.lemma direction(h,d)
- h.upos d.upos direction(h,d)|agreement(h,d)
- h.xpos d.xpos
