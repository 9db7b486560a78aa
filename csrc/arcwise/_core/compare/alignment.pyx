"""Pairs the words of two tokenisations of one text, by the rules of the CoNLL 2018 shared task's scorer."""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libcpp.vector cimport vector

import numpy as np

cdef enum:
    C_UNALIGNED = -1
    C_MAX_REGION = 2000  # pairing a region takes time and memory that grow with the square of its words

UNALIGNED = C_UNALIGNED
MAX_REGION = C_MAX_REGION


class RegionTooLong(Exception):
    """Overlapping multiword tokens cover more than MAX_REGION words. The argument is the first gold word."""


cdef class Tokenisation:
    """Per word: the characters [start, end) of its token, whether that token has several words, and its coded form."""

    cdef const int64_t[::1] starts, ends
    cdef const uint8_t[::1] is_multiword
    cdef const int32_t[::1] forms
    cdef Py_ssize_t n_words

    def __init__(self, starts, ends, is_multiword, forms):
        if not len(starts) == len(ends) == len(is_multiword) == len(forms):
            raise ValueError("every array needs one value per word")
        self.starts, self.ends, self.is_multiword, self.forms = starts, ends, is_multiword.view(np.uint8), forms
        self.n_words = len(starts)


cdef inline bint is_within(Tokenisation side, Py_ssize_t word, int64_t limit) noexcept nogil:
    """A multiword token belongs to a region as soon as it overlaps it, any other token only if it fits."""
    if word == side.n_words:
        return False
    return side.starts[word] < limit if side.is_multiword[word] else side.ends[word] <= limit


cdef inline int64_t widened(Tokenisation side, Py_ssize_t word, int64_t limit) noexcept nogil:
    return max(limit, side.ends[word]) if side.is_multiword[word] else limit


cdef int pair_by_form(
    const int32_t* gold, Py_ssize_t n_gold, const int32_t* system, Py_ssize_t n_system, Py_ssize_t first_system,
    vector[int32_t]& common, int32_t* partners,
) except -1 nogil:
    """Pairs a longest common subsequence. Ties skip the gold word, as the official scorer does."""
    cdef Py_ssize_t g, s, cell, width = n_system + 1
    common.assign((n_gold + 1) * width, 0)  # [g, s]: its length for gold[g:] and system[s:]
    for g in range(n_gold - 1, -1, -1):
        for s in range(n_system - 1, -1, -1):
            cell = g * width + s
            if gold[g] == system[s]:
                common[cell] = common[cell + width + 1] + 1
            else:
                common[cell] = max(common[cell + width], common[cell + 1])
    g = s = 0
    while g < n_gold and s < n_system:
        if gold[g] == system[s]:
            partners[g] = first_system + s
            g += 1
            s += 1
        elif common[g * width + s] == common[(g + 1) * width + s]:
            g += 1
        else:
            s += 1
    return 0


def align(Tokenisation gold not None, Tokenisation system not None):
    """Returns each gold word's system word, or UNALIGNED. Pairs never cross.

    Plain tokens pair when they cover the same characters. Around multiword tokens, whose words have no characters of
    their own, the words of the smallest region that cuts no such token pair by form.
    """
    result = np.full(gold.n_words, UNALIGNED, np.int32)
    cdef int32_t[::1] partners = result
    cdef vector[int32_t] common
    cdef Py_ssize_t g = 0, s = 0, first_gold, first_system
    cdef int64_t limit
    while g < gold.n_words and s < system.n_words:
        if not gold.is_multiword[g] and not system.is_multiword[s]:
            if gold.starts[g] == system.starts[s] and gold.ends[g] == system.ends[s]:
                partners[g] = s
                g += 1
                s += 1
            elif gold.starts[g] <= system.starts[s]:
                g += 1
            else:
                s += 1
            continue

        if gold.is_multiword[g]:
            limit = gold.ends[g]
            s += not system.is_multiword[s] and system.starts[s] < gold.starts[g]
        else:
            limit = system.ends[s]
            g += gold.starts[g] < system.starts[s]
        first_gold, first_system = g, s
        while is_within(gold, g, limit) or is_within(system, s, limit):
            if g < gold.n_words and (s == system.n_words or gold.starts[g] <= system.starts[s]):
                limit = widened(gold, g, limit)
                g += 1
            else:
                limit = widened(system, s, limit)
                s += 1
        if g > first_gold and s > first_system:
            if max(g - first_gold, s - first_system) > C_MAX_REGION:
                raise RegionTooLong(first_gold)
            pair_by_form(
                &gold.forms[first_gold], g - first_gold, &system.forms[first_system], s - first_system, first_system,
                common, &partners[first_gold],
            )
        elif g == first_gold and s == first_system:
            # A multiword token made of spaces covers no characters, so its region is empty: step over it.
            if g < gold.n_words and gold.is_multiword[g]:
                g += 1
            else:
                s += 1
    return result
