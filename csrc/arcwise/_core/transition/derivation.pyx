"""Derivations outside a parser: step by step from Python, or whole, to see what a system can build."""

from libc.stdint cimport int32_t, uint8_t
from libcpp.vector cimport vector

from arcwise._core.transition.oracles cimport GoldWord, Oracle
from arcwise._core.transition.transitions cimport MOST_MOVES, State, System, budget_for_gold
from arcwise._core.trees.tree cimport Node

import numpy as np


cdef list listed(int32_t moves):
    return [move for move in range(MOST_MOVES) if moves >> move & 1]


cdef class Derivation:
    """`gold_heads` are those of words 1 to n, and must form a tree."""

    cdef System system
    cdef Oracle oracle
    cdef State state
    cdef vector[Node] nodes
    cdef vector[GoldWord] gold

    def __init__(self, System system not None, Oracle oracle not None, vector[int32_t] gold_heads, *, bint single_root):
        self.system, self.oracle = system, oracle
        self.nodes.resize(gold_heads.size() + 2)
        self.gold.resize(gold_heads.size() + 2)
        system.start(&self.state, &self.nodes[1], gold_heads.size(), single_root)
        oracle.start(&self.gold[1], gold_heads.data(), gold_heads.size())

    def legal_moves(self):
        return listed(self.system.legal(&self.state))

    def best_moves(self):
        cdef int32_t legal = self.system.legal(&self.state)
        return listed(legal and self.oracle.best_moves(&self.gold[1], &self.state, legal))

    def apply(self, int32_t move):
        if move not in self.legal_moves():
            raise ValueError(f"move {move} is not legal here")
        self.oracle.follow(&self.gold[1], &self.state, move)
        self.system.apply(&self.state, move)

    def heads(self):
        """-1 for a word that has none yet."""
        return [self.state.nodes[word].head for word in range(1, self.state.n_words + 1)]


def are_derivable(System system not None, Oracle oracle not None, const int32_t[::1] heads, const int32_t[::1] starts):
    """For each sentence: do the oracle's moves rebuild its tree, as far as training follows them?"""
    cdef vector[Node] nodes = vector[Node](<size_t>np.diff(starts).max(initial=0) + 2)
    cdef vector[GoldWord] gold = vector[GoldWord](nodes.size())
    cdef uint8_t[::1] result = np.ones(starts.shape[0] - 1, np.uint8)
    cdef State state
    cdef int32_t sentence, n_words, move, legal
    with nogil:
        for sentence in range(starts.shape[0] - 1):
            n_words = starts[sentence + 1] - starts[sentence]
            oracle.start(&gold[1], &heads[starts[sentence]], n_words)
            system.start(&state, &nodes[1], n_words, gold[1].n_pending == 1)
            budget_for_gold(&state)
            legal = system.legal(&state)
            while legal and state.budget and result[sentence]:
                move = oracle.static_move(&gold[1], &state, legal)
                oracle.follow(&gold[1], &state, move)
                system.apply(&state, move)
                result[sentence] = state.nodes[state.dep].head == gold[1 + state.dep].head
                legal = system.legal(&state)
    return np.asarray(result).view(bool)
