"""Hands a scored sentence to a solver written in Python."""

from libc.stdint cimport int32_t

from arcwise._core.arcs cimport Arcs
from arcwise._core.factors cimport Factors
from arcwise._core.spanning cimport ChuLiuEdmonds
from arcwise._core.swapping cimport ArcSwapping


cdef class OutsideSolver(ArcSwapping):
    """`solve(factors, single_root)` returns heads (or None), and whether they are proved the best. The tree that arc
    swapping finds stands if they are no better."""

    cdef object solve

    def __init__(self, Factors factors not None, solve):
        ArcSwapping.__init__(self, factors, ChuLiuEdmonds())
        self.solve = solve

    cdef bint decode(self, Arcs arcs, bint single_root, int32_t* heads) except -1 nogil:
        cdef double known
        if not ArcSwapping.decode(self, arcs, single_root, heads):
            return False
        if self.assignment.factors.kinds:
            known = self.assignment.total()
            with gil:
                tree, is_proved = self.solve(arcs, single_root)
                self.n_proved += is_proved
                if tree is not None and self.assignment.score(tree) > known + 1e-4:
                    self.assignment.write(heads)
        return True
