cimport cython
from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from arcwise._core.decode.arcs cimport Arcs, Decoder


@cython.final
cdef class Eisner(Decoder):
    cdef int32_t longest, size
    # Charts are [head, other end], over the piece's words and the root at 0.
    cdef vector[float] arc, incomplete, complete
    cdef vector[int32_t] incomplete_split, complete_split

    cdef bint decode_piece(self, Arcs arcs, int32_t offset, int32_t n, bint single_root, int32_t* heads) except -1 nogil
    cdef inline void link(self, int32_t left, int32_t right) noexcept nogil
    cdef inline void close(self, int32_t head, int32_t end, int32_t step) noexcept nogil
    cdef void read_complete(self, int32_t head, int32_t end, int32_t* heads) noexcept nogil
