# Keeps the guide's arcs among the candidates.
- d.upos equal(d.guide_head.position,h.position)
