"""Finds many 64-bit keys at once."""

cimport cython
from libc.stdint cimport int32_t, uint64_t
from libcpp.vector cimport vector

import numpy as np


@cython.final
cdef class HashIndex:
    cdef const uint64_t[::1] keys
    cdef vector[int32_t] slots  # open-addressed: a key's place, or -1
    cdef int shift

    def __init__(self, const uint64_t[::1] keys not None):
        cdef Py_ssize_t place
        self.keys, self.shift = keys, 63 - len(keys).bit_length()
        self.slots.assign(2 << len(keys).bit_length(), -1)
        for place in range(keys.shape[0]):
            self.slots[self.slot_of(keys[place])] = place

    cdef inline size_t slot_of(self, uint64_t key) noexcept nogil:
        cdef size_t slot = (key ^ key >> 32) * 0x9E3779B97F4A7C15ULL >> self.shift
        while self.slots[slot] >= 0 and self.keys[self.slots[slot]] != key:
            slot = (slot + 1) & (self.slots.size() - 1)
        return slot

    def find(self, const uint64_t[::1] keys not None):
        """The place of each, or -1."""
        result = np.empty(keys.shape[0], np.int32)
        cdef int32_t[::1] places = result
        cdef Py_ssize_t i
        with nogil:
            for i in range(keys.shape[0]):
                places[i] = self.slots[self.slot_of(keys[i])]
        return result
