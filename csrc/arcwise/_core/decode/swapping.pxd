from libc.stdint cimport int32_t

from arcwise._core.decode.arcs cimport Decoder
from arcwise._core.decode.assignment cimport Assignment


cdef class ArcSwapping(Decoder):
    cdef Decoder projective, first_order, spanning
    cdef Assignment assignment
    cdef bint is_climbing
