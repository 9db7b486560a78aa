from libc.stdint cimport uint8_t, uint32_t
from libcpp.vector cimport vector

cdef struct Entry:  # what training saw of a token; all 0 if it saw none
    uint32_t key
    uint8_t frequency  # the number of binary digits in its count
    uint8_t casing  # this and the next: how often it had no capital inside a sentence, and was several words
    uint8_t multiword
    uint8_t edges  # how often it began a sentence, times 16, and how often it ended one


cdef class Dictionary:
    cdef vector[Entry] slots
    cdef uint32_t mask


cdef inline Entry* entry_of(Dictionary dictionary, uint32_t key) noexcept nogil:
    cdef uint32_t slot = key & dictionary.mask
    while dictionary.slots[slot].frequency and dictionary.slots[slot].key != key:
        slot = (slot + 1) & dictionary.mask
    return &dictionary.slots[slot]
