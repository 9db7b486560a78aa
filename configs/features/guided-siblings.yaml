# Whether the guide has the same siblings.
- s.guide_label d.guide_label h.upos side
- equal(d.guide_head.position,h.position) equal(s.guide_head.position,h.position) equal(d.guide_inner.position,s.position) side
