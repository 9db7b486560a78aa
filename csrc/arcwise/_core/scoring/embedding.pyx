"""Finds the embeddings of a word's attributes, and adds them up."""

from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint32_t, uint64_t
from libcpp.vector cimport vector

import numpy as np

cdef uint64_t MULTIPLIER = 0x9E3779B97F4A7C15ULL


cdef class Rows:
    """Numbers `keys` from 1. A key is a column's index times 2**32, plus a value in that column."""

    cdef const uint64_t[::1] keys
    cdef vector[int32_t] slots  # open-addressed; 0 is free
    cdef int shift

    def __init__(self, const uint64_t[::1] keys not None):
        cdef Py_ssize_t i
        bits = int(len(keys)).bit_length() + 2
        self.keys, self.shift = keys, 64 - bits
        self.slots.resize(1 << bits)
        for i in range(keys.shape[0]):
            self.slots[self.slot_of(keys[i])] = i + 1

    cdef inline size_t slot_of(self, uint64_t key) noexcept nogil:
        cdef size_t slot = key * MULTIPLIER >> self.shift
        while self.slots[slot] and self.keys[self.slots[slot] - 1] != key:
            slot = (slot + 1) & (self.slots.size() - 1)
        return slot

    def find(self, const uint32_t[:, :] values not None):
        """The number of each value, or 0."""
        result = np.empty((values.shape[0], values.shape[1]), np.int32)
        cdef int32_t[:, ::1] rows = result
        cdef Py_ssize_t word, column
        with nogil:
            for word in range(values.shape[0]):
                for column in range(values.shape[1]):
                    rows[word, column] = self.slots[self.slot_of(<uint64_t>column << 32 | values[word, column])]
        return result


def add_rows(const int8_t[:, ::1] table not None, const int32_t[:, ::1] rows not None):
    """For each word, 128 plus the sum of its rows of `table` other than row 0, limited to 1..255."""
    cdef Py_ssize_t width = table.shape[1], word, column, i
    result = np.empty((rows.shape[0], width), np.uint8)
    cdef uint8_t[:, ::1] sums = result
    cdef vector[int16_t] room = vector[int16_t](width)
    cdef int16_t* total = room.data()
    cdef const int8_t* row
    cdef uint8_t* target
    with nogil:
        for word in range(rows.shape[0] if width else 0):
            for i in range(width):
                total[i] = 128
            for column in range(rows.shape[1]):
                if 0 < rows[word, column] < table.shape[0]:
                    row = &table[rows[word, column], 0]
                    for i in range(width):
                        total[i] += row[i]
            target = &sums[word, 0]
            for i in range(width):
                target[i] = min(max(total[i], <int16_t>1), <int16_t>255)
    return result
