from libc.stdint cimport int32_t
from libcpp.pair cimport pair
from libcpp.queue cimport priority_queue
from libcpp.vector cimport vector

from arcwise._core.decode.arcs cimport Arcs, Decoder
from arcwise._core.decode.chart_lists cimport ChartLists

cdef struct Subset:  # the trees of its parent that agree with that one's best before `word`, and not at it
    int32_t parent, word
    int32_t tree  # where its own best is in `solved`, or NONE while only a bound on the score is known


cdef class KBest:
    cdef Decoder decoder
    cdef ChartLists chart_lists  # for a projective decoder
    cdef Arcs allowed
    cdef vector[Subset] subsets
    cdef vector[int32_t] solved
    cdef priority_queue[pair[double, int32_t]] queue  # a score or bound, and minus the subset
    cdef vector[int32_t] heads  # the result: [rank, word]
    cdef vector[double] scores

    cdef int32_t search(self, Arcs arcs, bint single_root, int32_t k) except -1 nogil
    cdef int32_t read_chart(self, Arcs arcs, bint single_root, int32_t k) except -1 nogil
    cdef int restrict(self, Arcs arcs, int32_t subset) except -1 nogil
    cdef int solve(self, int32_t subset, bint single_root) except -1 nogil
    cdef int divide(self, int32_t subset, double score) except -1 nogil
