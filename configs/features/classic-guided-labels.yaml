# The guide's label for the dependent, and whether it is for this very arc.
- d.guide_label
- d.guide_label equal(d.guide_head.position,h.position)
- h.upos d.upos d.guide_label
- h.upos d.upos d.guide_label equal(d.guide_head.position,h.position)
- d.xpos d.guide_label equal(d.guide_head.position,h.position)
