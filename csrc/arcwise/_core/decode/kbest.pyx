"""The k best trees under arc scores, exactly, for any decoder, by Lawler's (1972) partition of the remaining trees.

A subset is decoded only when its bound, each word's best allowed arc, comes to the front of the queue. That can
still be once for each word of each tree, so a long sentence's projective trees are read from a single chart instead.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t
from libcpp.algorithm cimport sort

from arcwise._core.decode.arcs cimport find_arc
from arcwise._core.decode.eisner cimport Eisner
from arcwise._core.scoring.words cimport NONE

import numpy as np

cdef enum:
    LONGEST_PARTITIONED = 80  # the chart puts tied trees in another order, which would change saved models' parses


cdef double score_of(Arcs arcs, const int32_t* heads) noexcept nogil:
    cdef double score = 0
    cdef int32_t word
    for word in range(1, arcs.n_words + 1):
        score += arcs.items[find_arc(arcs, heads[word - 1], word)].score
    return score


cdef class KBest:
    def __init__(self, Decoder decoder not None):
        self.decoder, self.allowed = decoder, Arcs()
        self.chart_lists = ChartLists(decoder) if isinstance(decoder, Eisner) else None

    def best_trees(self, Arcs arcs not None, int32_t k, *, bint single_root):
        """Heads as [rank, word], and scores; fewer than k if there are no more."""
        with nogil:
            k = self.search(arcs, single_root, k)
        return np.array(self.heads, np.int32).reshape(k, arcs.n_words), np.array(self.scores)

    cdef int32_t search(self, Arcs arcs, bint single_root, int32_t k) except -1 nogil:
        cdef int32_t subset, word
        cdef double score
        self.heads.clear()
        self.scores.clear()
        if self.chart_lists is not None and arcs.n_words > LONGEST_PARTITIONED:
            return self.read_chart(arcs, single_root, k)
        self.solved.clear()
        self.subsets.assign(1, Subset(NONE, 0, NONE))
        self.queue = priority_queue[pair[double, int32_t]]()
        self.queue.push(pair[double, int32_t](INFINITY, 0))
        while not self.queue.empty() and <int32_t>self.scores.size() < k:
            score, subset = self.queue.top().first, -self.queue.top().second
            self.queue.pop()
            self.restrict(arcs, subset)
            if self.subsets[subset].tree == NONE:
                self.solve(subset, single_root)
                continue
            self.scores.push_back(score)
            for word in range(arcs.n_words):
                self.heads.push_back(self.solved[self.subsets[subset].tree + word])
            self.divide(subset, score)
        return self.scores.size()

    cdef int32_t read_chart(self, Arcs arcs, bint single_root, int32_t k) except -1 nogil:
        """Ranks the chart's trees anew, because it sums their scores in single precision."""
        cdef vector[pair[double, size_t]] ranking
        cdef size_t n = arcs.n_words, rank, n_trees = self.chart_lists.search(arcs, single_root, k, self.solved)
        cdef const int32_t* tree
        for rank in range(n_trees):
            ranking.push_back(pair[double, size_t](-score_of(arcs, &self.solved[rank * n]), rank))
        sort(ranking.begin(), ranking.end())
        for rank in range(n_trees):
            tree = &self.solved[ranking[rank].second * n]
            self.heads.insert(self.heads.end(), tree, tree + n)
            self.scores.push_back(-ranking[rank].first)
        return n_trees

    cdef int restrict(self, Arcs arcs, int32_t subset) except -1 nogil:
        """Gives the arcs that no tree of the subset has a score of minus infinity."""
        cdef const int32_t* tree
        cdef int32_t last, arc
        self.allowed.n_words, self.allowed.items, self.allowed.first = arcs.n_words, arcs.items, arcs.first
        while self.subsets[subset].parent != NONE:
            last, subset = self.subsets[subset].word, self.subsets[subset].parent
            tree = &self.solved[self.subsets[subset].tree]
            for arc in range(arcs.first[max(self.subsets[subset].word, 1)], arcs.first[last + 1]):
                if (arcs.items[arc].head == tree[arcs.items[arc].dep - 1]) == (arcs.items[arc].dep == last):
                    self.allowed.items[arc].score = -INFINITY
        return 0

    cdef int solve(self, int32_t subset, bint single_root) except -1 nogil:
        cdef int32_t start = self.solved.size()
        self.solved.resize(start + self.allowed.n_words + 1)
        if not self.decoder.decode(self.allowed, single_root, &self.solved[start]):
            self.solved.resize(start)
            return 0
        self.subsets[subset].tree = start
        self.queue.push(pair[double, int32_t](score_of(self.allowed, &self.solved[start]), -subset))
        return 0

    cdef int divide(self, int32_t subset, double score) except -1 nogil:
        cdef const int32_t* tree = &self.solved[self.subsets[subset].tree]
        cdef int32_t word, arc
        cdef double slack = 0, own, rival  # slack: what the later words could gain by ignoring the tree constraint
        for word in range(self.allowed.n_words, max(self.subsets[subset].word, 1) - 1, -1):
            own = rival = -INFINITY
            for arc in range(self.allowed.first[word], self.allowed.first[word + 1]):
                if self.allowed.items[arc].head == tree[word - 1]:
                    own = self.allowed.items[arc].score
                else:
                    rival = max(rival, self.allowed.items[arc].score)
            if rival > -INFINITY:
                self.subsets.push_back(Subset(subset, word, NONE))
                self.queue.push(pair[double, int32_t](score + min(slack + rival - own, 0.0), 1 - <int32_t>self.subsets.size()))
                slack += max(rival - own, 0.0)
        return 0
