from libc.stdint cimport int32_t
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from arcwise._core.decode.arcs cimport Arc, Arcs
from arcwise._core.scoring.program cimport Lanes
from arcwise._core.scoring.weights cimport Scorer
from arcwise._core.scoring.words cimport Words

cpdef enum:
    ANY_WORD = -2  # as a forced head: anything but the root


cdef class Pruner:
    cdef Scorer scorer
    cdef Words words
    cdef Lanes lanes
    cdef int32_t most_heads
    cdef float threshold
    cdef Arcs nearby
    cdef vector[float] best_scores
    cdef vector[pair[float, int32_t]] ranking

    cdef int score_nearby(self, int32_t sentence) except -1 nogil
    cdef int keep_likely(self, int32_t dep, float best, bint may_be_root, Arcs kept) except -1 nogil
    cdef int prune(self, int32_t sentence, const int32_t* wanted, const int32_t* forced, Arcs kept) except -1 nogil
