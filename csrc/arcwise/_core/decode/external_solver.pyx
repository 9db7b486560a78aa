"""Hands a scored sentence to a solver written in Python."""

from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from arcwise._core.decode.arcs cimport Arcs
from arcwise._core.decode.factors cimport Factors, Pair
from arcwise._core.decode.spanning cimport ChuLiuEdmonds
from arcwise._core.decode.swapping cimport ArcSwapping


cdef size_t count_scores(Factors factors) except? 0 nogil:
    cdef vector[Pair] pairs
    factors.all_pairs(pairs)
    return factors.items.size() + factors.steps.size() + factors.triples.size() + pairs.size()


cdef class ExternalSolver(ArcSwapping):
    """`solve(factors, single_root)` returns heads (or None), and whether they are proved the best. The tree that arc
    swapping finds stands if they are no better, or if the sentence has more than `most_scores` to hand over."""

    cdef object solve
    cdef size_t most_scores

    def __init__(self, Factors factors not None, solve, size_t most_scores):
        ArcSwapping.__init__(self, factors, ChuLiuEdmonds())
        self.solve, self.most_scores = solve, most_scores

    cdef bint decode(self, Arcs arcs, bint single_root, int32_t* heads) except -1 nogil:
        cdef double known
        if not ArcSwapping.decode(self, arcs, single_root, heads):
            return False
        if self.assignment.factors.kinds and count_scores(self.assignment.factors) <= self.most_scores:
            known = self.assignment.total()
            with gil:
                tree, is_proved = self.solve(arcs, single_root)
                self.n_proved += is_proved
                if tree is not None and self.assignment.score(tree) > known + 1e-4:
                    self.assignment.write(heads)
        return True
