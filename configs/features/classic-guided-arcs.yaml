# Whether the guide has the arc, and its label for the dependent (Nivre and McDonald 2008).
- equal(d.guide_head.position,h.position)
- h.upos d.upos equal(d.guide_head.position,h.position)
- h.xpos d.xpos equal(d.guide_head.position,h.position)
- d.guide_label equal(d.guide_head.position,h.position)
- h.upos d.upos d.guide_label equal(d.guide_head.position,h.position)
- h.upos d.upos d.guide_label direction(h,d)
- d.upos|h.upos equal(d.guide_head.position,h.position)
