# Whether the guide has the crossing arc.
- equal(d.guide_head.position,h.position)
