"""Where each arc lies in its tree: how deep, and how far from projective."""

import numpy as np

from libc.stdint cimport int32_t
from libcpp.vector cimport vector

cdef enum:
    ROOT = -1
    NO_PATH = -1
    BLOCK = 64

UNROOTED = NO_PATH


cdef struct Extremes:  # over a block of words
    int32_t min_head, max_head, min_rank, max_rank


cdef class Forest:
    """A file's trees. `heads` counts words from 0 through the file; -1 is the root, and less is no head.

    A word that does not lead to the root has the depth and degree UNROOTED, and is nobody's descendant.
    """

    cdef const int32_t[::1] heads
    cdef int32_t[::1] ranks  # in preorder, so a word's descendants have the `sizes[word]` ranks from its own
    cdef int32_t[::1] sizes
    cdef readonly object depths  # arcs on the path from the root

    def __init__(self, const int32_t[::1] heads):
        cdef Py_ssize_t n = heads.shape[0]
        if np.asarray(heads).max(initial=ROOT) >= n:
            raise ValueError("a head lies past the last word")
        self.heads = heads
        self.ranks = np.full(n, NO_PATH, np.int32)
        self.sizes = np.ones(n, np.int32)
        self.depths = np.full(n, NO_PATH, np.int32)
        cdef int32_t[::1] depths = self.depths, n_waiting = np.zeros(n, np.int32), next_rank = np.zeros(n, np.int32)
        cdef int32_t[::1] order = np.empty(n, np.int32)
        cdef int32_t word, head, i, n_ordered = 0, n_ranked = 0
        with nogil:
            for word in range(n):
                if heads[word] >= 0:
                    n_waiting[heads[word]] += 1
            # Dependents come before their heads. The words of a cycle wait for ever, and are left out.
            for i in range(n):
                word = i
                while word >= 0 and n_waiting[word] == 0:
                    n_waiting[word] = -1
                    order[n_ordered] = word
                    n_ordered += 1
                    head = heads[word]
                    if head >= 0:
                        self.sizes[head] += self.sizes[word]
                        n_waiting[head] -= 1
                    word = head
            for i in range(n_ordered - 1, -1, -1):
                word = order[i]
                head = heads[word]
                if head == ROOT:
                    depths[word] = 1
                    self.ranks[word] = n_ranked
                    n_ranked += self.sizes[word]
                elif head >= 0 and depths[head] != NO_PATH:
                    depths[word] = depths[head] + 1
                    self.ranks[word] = next_rank[head]
                    next_rank[head] += self.sizes[word]
                next_rank[word] = self.ranks[word] + 1

    def degrees(self, int32_t limit):
        """Each arc's degree of non-projectivity (McDonald and Nivre 2007), up to `limit`.

        That is how many words under the arc do not descend from its head, and have their own head outside it.
        """
        cdef int32_t word, head, rank, n = self.heads.shape[0]
        result = np.zeros(n, np.int32)
        cdef int32_t[::1] degrees = result
        cdef vector[Extremes] blocks = vector[Extremes](n // BLOCK + 1)
        cdef Extremes* block
        with nogil:
            for word in range(n):
                block, head, rank = &blocks[word // BLOCK], self.heads[word], self.ranks[word]
                if word % BLOCK == 0:
                    block.min_head = block.max_head = head
                    block.min_rank = block.max_rank = rank
                block.min_head, block.max_head = min(block.min_head, head), max(block.max_head, head)
                block.min_rank, block.max_rank = min(block.min_rank, rank), max(block.max_rank, rank)
            for word in range(n):
                if self.ranks[word] == NO_PATH:
                    degrees[word] = NO_PATH
                elif self.heads[word] != ROOT:
                    degrees[word] = self.degree(word, limit, blocks.data())
        return result

    cdef int32_t degree(self, int32_t dep, int32_t limit, const Extremes* blocks) noexcept nogil:
        cdef int32_t head = self.heads[dep], left = min(head, dep), right = max(head, dep)
        cdef int32_t first = self.ranks[head], stop = first + self.sizes[head], word = left + 1, degree = 0
        cdef const Extremes* block
        while word < right and degree < limit:
            block = &blocks[word // BLOCK]
            # Long arcs pass whole blocks in which no word can count.
            if word % BLOCK == 0 and (
                (first <= block.min_rank and block.max_rank < stop)
                or (left <= block.min_head and block.max_head <= right)
            ):
                word += BLOCK
                continue
            degree += not (first <= self.ranks[word] < stop or left <= self.heads[word] <= right)
            word += 1
        return degree
