"""The split-head chart (Eisner and Satta 1999) of the Dependency Model with Valence, in O(n³) time.

It is written once over two semirings. The backward pass hands each item's share on to the items that built it:
under sums that gives expected counts, and under maxima the best tree.
"""

cimport cython
from libc.math cimport exp, log
from libc.stdint cimport int32_t
from libcpp.vector cimport vector

import numpy as np

cdef enum:
    LEFT = 0
    RIGHT = 1

cdef enum:  # the items of a head, on one side, that reach as far as a given word
    OPEN  # a half that may take more dependents
    SEALED  # a half that has stopped
    ARC  # a half whose last dependent is that word, without the dependent's outer half
    N_ITEMS

cdef double NEGLIGIBLE = -50  # the log of a share that cannot change a sum of doubles


@cython.final
cdef class Chart:
    cdef const int32_t[::1] tags
    cdef const double[::1] root, distance
    cdef const double[:, :, ::1] stop
    cdef const double[:, :, :, ::1] attach
    cdef double[::1] n_root
    cdef double[:, :, ::1] n_stop
    cdef double[:, :, :, ::1] n_attach
    cdef int32_t[::1] heads
    cdef bint is_max
    cdef int32_t first, n
    cdef vector[double] inside, shares, terms

    def __init__(self, tags, starts, scores, distance):
        self.tags, self.distance = tags, distance
        self.root, self.stop, self.attach = scores
        n_tags, lengths = len(self.root), np.diff(starts)
        if scores[1].shape != (n_tags, 2, 2) or scores[2].shape != (n_tags, 2, 2, n_tags):
            raise ValueError("the tables differ in their number of tags")
        if len(tags) and not 0 <= tags.min() <= tags.max() < n_tags:
            raise ValueError("a tag is outside the tables")
        if starts[0] != 0 or starts[len(lengths)] != len(tags) or ((lengths < 1) | (lengths > len(distance))).any():
            raise ValueError("sentences must cover the tags, and have from 1 to len(distance) words")

    cdef inline size_t at(self, int item, int side, int32_t head, int32_t end) noexcept nogil:
        return ((<size_t>item * 2 + side) * self.n + head) * self.n + end

    cdef inline int32_t tag(self, int32_t word) noexcept nogil:
        return self.tags[self.first + word]

    cdef inline void list_arc_terms(self, int side, int32_t head, int32_t dep) noexcept nogil:
        """Term i: the head's earlier dependents cover i words."""
        cdef int32_t step = 2 * side - 1, width = step * (dep - head), i
        cdef const double* own = &self.inside[self.at(OPEN, side, head, head)]
        cdef const double* other = &self.inside[self.at(SEALED, 1 - side, dep, head + step)]
        cdef double later = self.attach[self.tag(head), side, 1, self.tag(dep)] + self.distance[width]
        self.terms[0] = other[0] + self.attach[self.tag(head), side, 0, self.tag(dep)] + self.distance[width]
        for i in range(1, width):
            self.terms[i] = own[step * i] + other[step * i] + later

    cdef inline void list_half_terms(self, int side, int32_t head, int32_t end) noexcept nogil:
        """Term i: the last dependent is i + 1 words away."""
        cdef int32_t step = 2 * side - 1, i, dep
        for i in range(step * (end - head)):
            dep = head + step * (i + 1)
            self.terms[i] = self.inside[self.at(ARC, side, head, dep)] + self.inside[self.at(SEALED, side, dep, end)]

    cdef inline void list_root_terms(self) noexcept nogil:
        cdef int32_t word
        for word in range(self.n):
            self.terms[word] = (
                self.root[self.tag(word)]
                + self.inside[self.at(SEALED, LEFT, word, 0)]
                + self.inside[self.at(SEALED, RIGHT, word, self.n - 1)]
            )

    cdef inline double total(self, int32_t n_terms) noexcept nogil:
        cdef double best = self.terms[0], ratio = 0
        cdef int32_t i
        for i in range(1, n_terms):
            best = max(best, self.terms[i])
        if self.is_max or n_terms == 1:
            return best
        for i in range(n_terms):
            if self.terms[i] - best > NEGLIGIBLE:
                ratio += exp(self.terms[i] - best)
        return best + log(ratio)

    cdef inline void divide(self, int32_t n_terms, double total, double share) noexcept nogil:
        """Replaces each term with its part of `share`."""
        cdef int32_t i, best = 0
        if self.is_max:
            for i in range(1, n_terms):
                if self.terms[i] > self.terms[best]:
                    best = i
            for i in range(n_terms):
                self.terms[i] = share if i == best else 0
        else:
            for i in range(n_terms):
                self.terms[i] = share * exp(self.terms[i] - total) if self.terms[i] - total > NEGLIGIBLE else 0

    cdef double forward(self) noexcept nogil:
        cdef int32_t width, start, head, end
        cdef int side
        cdef double half
        for width in range(self.n):
            for start in range(self.n - width):
                for side in range(2):
                    head, end = start + width * (1 - side), start + width * side
                    half = 0
                    if width:
                        self.list_arc_terms(side, head, end)
                        self.inside[self.at(ARC, side, head, end)] = self.total(width)
                        self.list_half_terms(side, head, end)
                        half = self.total(width)
                    self.inside[self.at(OPEN, side, head, end)] = half
                    self.inside[self.at(SEALED, side, head, end)] = half + self.stop[self.tag(head), side, width > 0]
        self.list_root_terms()
        return self.total(self.n)

    cdef void backward(self, double total) noexcept nogil:
        cdef int32_t width, start, word
        cdef int side
        self.list_root_terms()
        self.divide(self.n, total, 1)
        for word in range(self.n):
            self.shares[self.at(SEALED, LEFT, word, 0)] = self.terms[word]
            self.shares[self.at(SEALED, RIGHT, word, self.n - 1)] = self.terms[word]
            if not self.is_max:
                self.n_root[self.tag(word)] += self.terms[word]
        for width in range(self.n - 1, -1, -1):
            for start in range(self.n - width):
                for side in range(2):
                    self.undo_half(side, start + width * (1 - side), start + width * side, width)
                    self.undo_arc(side, start + width * (1 - side), start + width * side, width)

    cdef inline void undo_half(self, int side, int32_t head, int32_t end, int32_t width) noexcept nogil:
        cdef double share = self.shares[self.at(SEALED, side, head, end)]
        cdef int32_t i, dep
        if not self.is_max:
            self.n_stop[self.tag(head), side, width > 0] += share
        share += self.shares[self.at(OPEN, side, head, end)]
        if share == 0 or width == 0:
            return
        self.list_half_terms(side, head, end)
        self.divide(width, self.inside[self.at(OPEN, side, head, end)], share)
        for i in range(width):
            dep = head + (2 * side - 1) * (i + 1)
            self.shares[self.at(ARC, side, head, dep)] += self.terms[i]
            self.shares[self.at(SEALED, side, dep, end)] += self.terms[i]

    cdef inline void undo_arc(self, int side, int32_t head, int32_t dep, int32_t width) noexcept nogil:
        cdef double share = self.shares[self.at(ARC, side, head, dep)]
        cdef int32_t step = 2 * side - 1, i
        if share == 0:
            return
        self.list_arc_terms(side, head, dep)
        self.divide(width, self.inside[self.at(ARC, side, head, dep)], share)
        if self.is_max:
            self.heads[self.first + dep] = self.first + head
        for i in range(width):
            self.shares[self.at(OPEN, side, head, head + step * i)] += self.terms[i]
            self.shares[self.at(SEALED, 1 - side, dep, head + step * (i + 1))] += self.terms[i]
            if not self.is_max:
                self.n_attach[self.tag(head), side, i > 0, self.tag(dep)] += self.terms[i]

    cdef double run(self, const int32_t[::1] starts) except? 1:
        cdef double grand_total = 0, total
        cdef Py_ssize_t sentence
        with nogil:
            for sentence in range(starts.shape[0] - 1):
                self.first, self.n = starts[sentence], starts[sentence + 1] - starts[sentence]
                self.shares.assign(self.at(N_ITEMS, LEFT, 0, 0), 0)
                self.inside.resize(self.shares.size())
                self.terms.resize(self.n)
                total = self.forward()
                self.backward(total)
                grand_total += total
        return grand_total


def expect(tags, starts, scores, distance):
    """The sum of the sentences' log partition functions, and the expected counts in the shapes of `scores`.

    `scores` are finite log weights: root[tag], stop[head, side, valence] and attach[head, side, valence, dep]. Side 0
    is the left, and valence is 1 once the side has a dependent. `distance[k]` scores an arc of length k.
    """
    cdef Chart chart = Chart(tags, starts, scores, distance)
    counts = tuple([np.zeros(table.shape) for table in scores])
    chart.n_root, chart.n_stop, chart.n_attach = counts
    return chart.run(starts), counts


def best_trees(tags, starts, scores, distance):
    """Each word's head as an index into `tags`, or -1 for the one root of a sentence. See `expect`."""
    cdef Chart chart = Chart(tags, starts, scores, distance)
    heads = np.full(len(tags), -1, np.int32)
    chart.heads, chart.is_max = heads, True
    chart.run(starts)
    return heads
