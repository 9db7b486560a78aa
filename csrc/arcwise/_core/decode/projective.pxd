cimport cython
from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from arcwise._core.decode.arcs cimport Decoder
from arcwise._core.decode.factors cimport Factors, Side

cdef struct Progress:
    int32_t slot  # its word's first
    int32_t n_reached  # candidate dependents


@cython.final
cdef class HigherOrderEisner(Decoder):
    cdef vector[float] values  # see automata.pxd
    cdef vector[float] halves  # [end, plus 1 on the right; slot]: the best half of a word's subtree that ends there
    cdef vector[float] bonuses
    cdef vector[int32_t] slots  # of each arc: its dependent's column in `halves`, given this head
    cdef vector[Progress] progress  # of each side
    cdef int32_t n_slots

    cdef int start(self, Factors factors) except -1 nogil
    cdef inline void extend(self, Factors factors, int32_t head, int32_t end) noexcept nogil
    cdef inline float half(self, int32_t arc, int32_t end, bint is_right) noexcept nogil
    cdef inline float box(self, Factors factors, int32_t left_arc, int32_t right_arc, int32_t* split) noexcept nogil
    cdef void read_half(self, Factors factors, int32_t arc, int32_t end, int32_t* heads) noexcept nogil
    cdef bint read_roots(self, Factors factors, bint single_root, int32_t* heads) except -1 nogil
