# More for Covington's and the planar systems, in which b0 may have its head too, and linked words stay in focus.
- b0.label s0.label|b0.upos|s0.upos
- b0.label s0.label s0.upos b0.upos
- b0.label direction(s0,b0.head) direction(b0,s0.head) s0.upos|b0.upos
- b0.label s0.label distance(s0,b0.head)|distance(b0,s0.head)|distance(s0,b0.ledge)
- b0.upos b0.label b0.ledge-1.upos b0.ledge-1.label
- b0.upos b0.label s1.upos s1.label
- b0.upos s0.upos s0.label distance(s0.redge,b0.ledge)
- b0.head.upos b0.upos s0.upos
- b0.label b0.upos s0.upos between(root,s0,#0)|between(root,s0,#1)|between(s0,b0,s0.upos)
