from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from arcwise._core.decode.arcs cimport Arcs, Decoder

cdef struct Entry:  # an arc into a group, with what choosing it would gain
    double gain
    int32_t head, arc

cdef struct Group:  # a word, or a contracted cycle of groups
    int32_t start, end  # its entries
    int32_t chosen  # its best arc in, or NONE before that is known
    double gain  # of that arc
    int32_t parent  # the cycle that absorbed it
    int32_t leader  # a later cycle that holds it, for union-find
    int32_t walk  # the word whose walk reached it first
    int32_t slot  # its entry in the list being merged


cdef class ChuLiuEdmonds(Decoder):
    cdef vector[Entry] entries
    cdef vector[Group] groups
    cdef vector[int32_t] path

    cdef int32_t search(self, Arcs arcs, bint avoid_root, int32_t* heads) except -2 nogil
    cdef int32_t contract(self, size_t first) except -1 nogil
