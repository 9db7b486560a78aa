"""Scores a sentence's candidate arcs, and the larger parts that they can form, with linear models."""

from libc.stdint cimport int32_t

from arcwise._core.factors cimport ARCS, N_KINDS, has
from arcwise._core.feeding cimport focus, score_parts
from arcwise._core.weights cimport Scorer


cdef class Scoring:
    cdef int fill(self, int32_t sentence, const int32_t* wanted, const int32_t* forced, Factors factors) except -1 nogil:
        """See Pruner.prune for `wanted` and `forced`."""
        raise NotImplementedError


cdef class LinearScoring(Scoring):
    def __init__(self, Pruner pruner not None, scorers):
        """`scorers` has a scorer for ARCS, and for any other kinds of part."""
        if ARCS not in scorers or any([(<Scorer?>scorer).n_outputs != 1 for scorer in scorers.values()]):
            raise ValueError("a graph parser needs one score for each arc and part")
        self.pruner, self.words, self.lanes = pruner, pruner.words, Lanes(pruner.words, list(scorers.values()))
        self.scorers = [scorers.get(kind) for kind in range(N_KINDS)]
        self.kinds = sum([1 << kind for kind in scorers])
        for scorer in self.scorers:
            self.by_kind.push_back(<void*>scorer)

    cdef int fill(self, int32_t sentence, const int32_t* wanted, const int32_t* forced, Factors factors) except -1 nogil:
        cdef int32_t kind, n_parts
        self.pruner.prune(sentence, wanted, forced, factors)
        focus(self.lanes, sentence)
        score_parts(<Scorer>self.by_kind[<int>ARCS], self.lanes, factors.items.data(), factors.items.size())
        factors.lay_out(self.kinds)
        for kind in range(N_KINDS):
            if has(factors, kind):
                n_parts = factors.list_parts(kind, self.parts)
                score_parts(<Scorer>self.by_kind[kind], self.lanes, self.parts.data(), n_parts)
                factors.absorb(kind, self.parts.data(), n_parts)
        return 0
