# For languages that inflect at both ends of a word. `tune` tries these.
- s0.prefix2|s1.prefix2|b0.prefix2|b1.prefix2|s0.prefix3|b0.prefix3|s0.suffix1|b0.suffix1|b1.suffix2
- s0.upos b0.upos s0.prefix2|b0.prefix2|s0.suffix1|b0.suffix1|s0.suffix3|b0.suffix3
- s0.prefix1 b0.prefix1
- s0.suffix1 b0.suffix1
