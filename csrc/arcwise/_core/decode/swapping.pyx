"""The usual search under higher-order scores: the best projective tree, then changes of single heads."""

from libc.stdint cimport int32_t

from arcwise._core.decode.arcs cimport Arcs
from arcwise._core.decode.factors cimport Factors
from arcwise._core.decode.projective cimport HigherOrderEisner
from arcwise._core.decode.spanning cimport ChuLiuEdmonds


cdef class ArcSwapping(Decoder):
    """McDonald and Pereira's (2006) approximation. Without `climb`, the result stays projective if it can.

    `first_order` decodes a sentence that has only arc scores. Where forced arcs allow no projective tree, the climb
    starts from the best spanning tree instead.
    """

    def __init__(self, Factors factors not None, Decoder first_order not None, *, bint climb=True):
        self.projective, self.first_order, self.spanning = HigherOrderEisner(), first_order, ChuLiuEdmonds()
        self.assignment, self.is_climbing = Assignment(factors), climb

    cdef bint decode(self, Arcs arcs, bint single_root, int32_t* heads) except -1 nogil:
        if arcs is not self.assignment.factors:
            raise ValueError("this decoder was made for other factors")
        if not self.assignment.factors.kinds:
            return self.first_order.decode(arcs, single_root, heads) or self.spanning.decode(arcs, single_root, heads)
        if self.projective.decode(arcs, single_root, heads):
            if not self.is_climbing:
                return True
        elif not self.spanning.decode(arcs, single_root, heads):
            return False
        self.assignment.assign(heads)
        self.assignment.climb(single_root)
        self.assignment.write(heads)
        return True
