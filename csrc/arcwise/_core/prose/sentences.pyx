"""Divides paragraphs into sentences, by the odds of an end after each token and the usual lengths."""

from libc.stdint cimport int32_t, uint8_t
from libcpp.vector cimport vector

import numpy as np

cdef float HOPELESS = -3  # an end with a lower score is tried only if a sentence would be too long without it

cdef struct End:
    int32_t place  # tokens before it
    int32_t previous
    double total


def choose_ends(const float[::1] odds, const int32_t[::1] paragraphs, const float[::1] by_length):
    """Whether a sentence ends after each token, in the division with the highest sum of scores.

    A sentence of n tokens scores `by_length[n]` plus the odds of its end. None is longer than that table allows.
    """
    if len(by_length) < 3 or not np.array_equal(np.sort(np.clip(paragraphs, 0, len(odds))), paragraphs):
        raise ValueError("the paragraphs do not fit the scores")
    result = np.zeros(odds.shape[0], bool)
    cdef uint8_t[::1] is_end = result.view(np.uint8)
    cdef int32_t longest = by_length.shape[0] - 1, paragraph, token, last, best, other, i
    cdef float least = HOPELESS - np.max(by_length[1:])
    cdef vector[End] ends
    with nogil:
        for paragraph in range(paragraphs.shape[0] - 1):
            last = paragraphs[paragraph + 1] - 1
            ends.assign(1, End(paragraphs[paragraph], 0, 0))
            for token in range(paragraphs[paragraph], last + 1):
                if token == last or odds[token] > least:
                    add_end(ends, token + 1, 0 if token == last else odds[token], &by_length[0], longest)
                elif token + 1 - ends.back().place >= longest // 2:
                    best = token
                    for other in range(token - 1, ends.back().place + longest // 8 - 1, -1):
                        best = other if odds[other] > odds[best] else best
                    add_end(ends, best + 1, odds[best], &by_length[0], longest)
            i = ends.size() - 1
            while i:
                is_end[ends[i].place - 1], i = True, ends[i].previous
    return result


cdef inline int add_end(vector[End]& ends, int32_t place, float odds, const float* by_length, int32_t longest
                        ) except -1 nogil:
    cdef End end = End(place, ends.size() - 1, -1e300)
    cdef int32_t i = ends.size() - 1
    while i >= 0 and place - ends[i].place <= longest:
        if ends[i].total + by_length[place - ends[i].place] > end.total:
            end.previous, end.total = i, ends[i].total + by_length[place - ends[i].place]
        i -= 1
    end.total += odds
    ends.push_back(end)
    return 0
