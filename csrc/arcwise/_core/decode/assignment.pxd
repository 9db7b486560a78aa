from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from arcwise._core.decode.factors cimport Factors


cdef class Assignment:
    # One candidate arc for each word, which need not form a tree, and what changing one of them would gain.
    cdef Factors factors
    cdef vector[int32_t] arcs, heads  # of each word
    cdef vector[float] side_scores, family_scores

    cdef int assign(self, const int32_t* heads) except -1 nogil
    cdef float score_side(self, int32_t index) noexcept nogil
    cdef float score_family(self, int32_t head) noexcept nogil
    cdef float pair_score(self, int32_t arc) noexcept nogil
    cdef double total(self) noexcept nogil
    cdef float local_gain(self, int32_t arc) noexcept nogil
    cdef float crossing_score(self, int32_t arc) noexcept nogil
    cdef float gain(self, int32_t arc) noexcept nogil
    cdef bint keeps_tree(self, int32_t arc, bint single_root) noexcept nogil
    cdef void choose(self, int32_t arc) noexcept nogil
    cdef bint flip(self, int32_t word, float least_gain, float* gain) noexcept nogil
    cdef void climb(self, bint single_root) noexcept nogil
    cdef void write(self, int32_t* heads) noexcept nogil
