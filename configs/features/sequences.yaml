# The tags of all of h's dependents, in order and with their sides.
- h.upos|h.xpos|h.lemma|h.feats sequence
