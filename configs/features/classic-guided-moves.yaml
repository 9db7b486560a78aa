# Whether the guide links the focus words, and its head direction and label for each (Nivre and McDonald 2008).
- equal(s0.guide_head.position,b0.position) equal(b0.guide_head.position,s0.position)
- s0.guide_label|b0.guide_label|s0.xpos|b0.xpos|s0.label equal(s0.guide_head.position,b0.position) equal(b0.guide_head.position,s0.position)
- s0.guide_label|s0.xpos|s0.label|b0.xpos|b0.guide_label direction(s0,s0.guide_head)
- b0.guide_label|b0.xpos|s0.xpos|s0.label|s0.guide_label direction(b0,b0.guide_head)
- direction(s0,s0.guide_head) direction(b0,b0.guide_head) equal(s0.guide_head.position,b0.position) equal(b0.guide_head.position,s0.position)
- s0.guide_label b0.guide_label|s0.xpos|b0.xpos|s0.label
- b0.guide_label s0.xpos|b0.xpos|s0.label
