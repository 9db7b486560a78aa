# The sibling features of McDonald and Pereira (2006).
- h.xpos s.xpos d.xpos side
- h.upos s.upos d.upos side
- s.form|s.xpos d.form|d.xpos side
- s.xpos d.xpos distance(s,d)
