from libc.stdint cimport int32_t, int64_t
from libcpp.pair cimport pair
from libcpp.queue cimport priority_queue
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector

from arcwise._core.decode.arcs cimport Arcs
from arcwise._core.decode.eisner cimport Eisner

cdef enum Shape:
    COMPLETE
    INCOMPLETE
    ROOTED  # the whole sentence under one root

cdef struct Item:  # of the chart
    Shape shape
    int32_t head, end

cdef struct Way:  # to build an item: where it splits, and the rank of each half among that half's ways
    int32_t split
    int32_t ranks[2]

ctypedef pair[float, int32_t] Scored  # a score, and minus the index of a way


cdef class ChartLists:
    cdef Eisner chart
    cdef vector[Way] ways
    cdef unordered_map[int64_t, vector[Scored]] found  # for each item that was asked for, best first
    cdef unordered_map[int64_t, priority_queue[Scored]] waiting

    cdef int32_t search(self, Arcs arcs, bint single_root, int32_t k, vector[int32_t]& heads) except -1 nogil
    cdef bint find(self, Item item, int32_t rank) except -1 nogil
    cdef int offer(self, Item item, int32_t split, int32_t first_rank, int32_t second_rank) except -1 nogil
    cdef float halve(self, Item item, int32_t split, Item* halves) noexcept nogil
    cdef int read(self, Item item, int32_t rank, int32_t* heads) except -1 nogil
