from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from arcwise._core.scoring.program cimport Lanes
from arcwise._core.scoring.weights cimport Scorer

cdef enum:
    GROUP_INPUT = 2  # the register that tells which list of values a lane chooses from


cdef class ItemSums(Scorer):
    cdef readonly Scorer inner
    cdef vector[int32_t] first_values  # of each group, then their number
    cdef vector[int32_t] first_items  # of each value, then their number
    cdef vector[int32_t] items

    cdef int32_t group_of(self, Lanes lanes, int32_t lane) noexcept nogil
    cdef void favour(self, Lanes lanes, int32_t lane, int32_t gold, int32_t rival) noexcept nogil
