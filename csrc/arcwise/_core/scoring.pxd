from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from arcwise._core.factors cimport Factors, Part
from arcwise._core.program cimport Lanes
from arcwise._core.pruner cimport Pruner
from arcwise._core.words cimport Words


cdef class Scoring:
    # Where a graph parser's scores come from. It has scratch memory, so each thread needs its own.
    cdef Words words
    cdef Pruner pruner

    cdef int fill(self, int32_t sentence, const int32_t* wanted, const int32_t* forced, Factors factors) except -1 nogil


cdef class LinearScoring(Scoring):
    cdef list scorers  # of each Kind, or None
    cdef vector[void*] by_kind  # the same, for use without the GIL
    cdef int32_t kinds
    cdef Lanes lanes
    cdef vector[Part] parts
