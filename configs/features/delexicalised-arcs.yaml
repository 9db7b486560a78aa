# The arc from h to d, from UPOS. Those without a direction carry over to another word order.
- h.upos
- h.upos d.upos
- h.upos d.upos gap(h,d,1,2,3,5,8)
- h.upos|d.upos distance(h,d)
- h.upos d.upos direction(h,d)|distance(h,d)
- h.upos d.upos h-1.upos|h+1.upos|d-1.upos|d+1.upos direction(h,d)
- h.upos h-1.upos|h+1.upos d-1.upos|d+1.upos d.upos direction(h,d)
- h.upos d.upos between(h,d,*)
