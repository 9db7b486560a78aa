# For languages that inflect at both ends of a word. `tune` tries these for arcs and for labels.
- h.upos d.upos h.prefix2|d.prefix2|h.suffix1|d.suffix1 direction(h,d)
- h.prefix1 d.prefix1 direction(h,d)
- h.suffix2 d.suffix2 direction(h,d)
