"""Reranking (Hall 2007): the k best trees under the arc scores, of which the best under all the scores wins."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from arcwise._core.decode.arcs cimport Arcs, Decoder
from arcwise._core.decode.factors cimport Factors
from arcwise._core.decode.kbest cimport KBest
from arcwise._core.decode.swapping cimport ArcSwapping


cdef class Reranking(ArcSwapping):
    cdef KBest lists
    cdef int32_t k

    def __init__(self, Factors factors not None, Decoder first_order not None, int32_t k):
        ArcSwapping.__init__(self, factors, first_order)
        self.lists, self.k = KBest(first_order), k

    cdef bint decode(self, Arcs arcs, bint single_root, int32_t* heads) except -1 nogil:
        cdef int32_t n_trees = self.lists.search(arcs, single_root, self.k) if self.assignment.factors.kinds else 0, i
        cdef double best = -INFINITY
        for i in range(n_trees):
            self.assignment.assign(&self.lists.heads[i * arcs.n_words])
            if self.assignment.total() > best:
                best = self.assignment.total()
                self.assignment.write(heads)
        return n_trees or ArcSwapping.decode(self, arcs, single_root, heads)
