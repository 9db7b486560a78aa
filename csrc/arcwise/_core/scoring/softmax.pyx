"""Choices among many outputs for some words of a table, each alone, by multinomial logistic regression."""

from libc.math cimport INFINITY, fabs
from libc.stdint cimport int8_t, int32_t, uint32_t
from libc.string cimport memcpy

from arcwise._core.scoring.labeller cimport DEP_INPUT
from arcwise._core.scoring.program cimport LANES, Lanes, place, set_input
from arcwise._core.scoring.random cimport exp_of_negative
from arcwise._core.scoring.weights cimport Learner, Scorer
from arcwise._core.scoring.words cimport Words
from arcwise._core.trees.tree cimport Node, clear_tree
from libcpp.vector cimport vector

import numpy as np

cdef float LEAST_ERROR = 0.01  # smaller ones are not worth an update
cdef float FAINT = -10  # log odds against the best output


cdef class Chosen:
    """Some words, as features see them: in sentences without arcs or labels."""

    cdef Scorer scorer
    cdef Lanes lanes
    cdef vector[Node] nodes
    cdef const int32_t[::1] sentences, places

    def __init__(self, Scorer scorer not None, Words words not None, chosen):
        if len(chosen) and not 0 <= chosen.min() <= chosen.max() < words.n_words:
            raise ValueError("there are no such words")
        sentences = words.starts.searchsorted(chosen, "right") - 1
        self.sentences, self.places = sentences.astype(np.int32), (chosen + 1 - words.starts[sentences]).astype(np.int32)
        self.scorer, self.lanes = scorer, Lanes(words, [scorer])
        self.nodes.resize(words.longest + 2)
        clear_tree(&self.nodes[1], words.longest)
        self.lanes.nodes = self.nodes.data()
        for lane in range(LANES):
            self.lanes.tree[lane] = 1  # after the node of NONE

    cdef int32_t score(self, Py_ssize_t first) noexcept nogil:
        """As many as fit the lanes; returns their number."""
        cdef int32_t n_lanes = min(<Py_ssize_t>LANES, self.places.shape[0] - first), lane
        for lane in range(n_lanes):
            place(self.lanes, lane, self.sentences[first + lane])
            set_input(self.lanes, lane, DEP_INPUT, self.places[first + lane])
        self.scorer.score(self.lanes, n_lanes)
        return n_lanes


def score_words(Scorer scorer not None, Words words not None, chosen):
    """[chosen word, output]."""
    cdef Chosen own = Chosen(scorer, words, chosen)
    result = np.empty((len(chosen), scorer.stride), np.float32)
    cdef float[:, ::1] scores = result
    cdef Py_ssize_t first = 0, n_lanes
    with nogil:
        while first < scores.shape[0]:
            n_lanes = own.score(first)
            memcpy(&scores[first, 0], own.lanes.scores, n_lanes * scorer.stride * sizeof(float))
            first += n_lanes
    return result[:, :scorer.n_outputs]


def learn_words(Learner learner not None, Words words not None, chosen, const int32_t[::1] gold,
                const int8_t[:, ::1] penalties, float rate, uint32_t seed):
    """One step of gradient descent for each chosen word, whose row of `penalties` is added to its log odds."""
    cdef Chosen own = Chosen(learner, words, chosen)
    cdef int32_t n = learner.n_outputs, n_lanes, lane, output
    if not len(gold) == len(penalties) == len(chosen) or penalties.shape[1] != n:
        raise ValueError("expected an answer and penalties for each word")
    cdef Py_ssize_t first = 0
    cdef float* odds
    cdef float best, total, error
    own.lanes.salt = seed
    with nogil:
        while first < gold.shape[0]:
            own.lanes.salt += 0x9E3779B9u
            n_lanes = own.score(first)
            for lane in range(n_lanes):
                odds, best, total = own.lanes.scores + lane * learner.stride, -INFINITY, 0
                for output in range(n):
                    odds[output] += penalties[first + lane, output]
                    best = max(best, odds[output])
                for output in range(n):
                    odds[output] = exp_of_negative(odds[output] - best) if odds[output] - best > FAINT else 0
                    total += odds[output]
                learner.clock += 1
                for output in range(n):
                    error = (output == gold[first + lane]) - odds[output] / total
                    if fabs(error) > LEAST_ERROR:
                        learner.add(own.lanes, lane, output, rate * error)
            first += n_lanes
