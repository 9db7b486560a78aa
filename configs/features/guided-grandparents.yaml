# Whether the guide has the same chain.
- d.guide_label equal(d.guide_head.position,h.position) equal(h.guide_head.position,g.position)
