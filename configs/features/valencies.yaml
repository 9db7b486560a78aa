# The number of h's dependents.
- h.upos|h.xpos|h.lemma|h.feats|h.suffix2 count
