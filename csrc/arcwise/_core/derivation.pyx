"""Steps one sentence through a transition system from Python."""

from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from arcwise._core.oracles cimport GoldWord, Oracle
from arcwise._core.transitions cimport MOST_MOVES, State, System
from arcwise._core.tree cimport Node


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
