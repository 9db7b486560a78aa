from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from arcwise._core.decode.arcs cimport Arcs


cdef class Marginals:
    cdef vector[double] result  # of each arc

    cdef double compute(self, Arcs arcs, bint single_root) except? -1 nogil
