# The pruner, from UPOS.
- h.upos d.upos
- h.upos d.upos gap(h,d,1,2,3,5,8)|distance(h,d)
- h.upos d.upos between(h,d,h.upos)|between(h,d,d.upos)
