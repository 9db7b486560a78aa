"""Scores a sentence's candidate arcs, and the larger parts that they can form, with linear models."""

from libc.stdint cimport int32_t, uint32_t, uint64_t

from arcwise._core.decode.factors cimport ARCS, N_KINDS, SEQUENCES, has
from arcwise._core.graph.feeding cimport focus, score_parts
from arcwise._core.scoring.weights cimport Scorer
from arcwise._core.scoring.words cimport NONE

cdef enum:
    MEMORY = 2048


cdef class Scoring:
    cdef int fill(self, int32_t sentence, const int32_t* wanted, const int32_t* forced, Factors factors) except -1 nogil:
        """See Pruner.prune for `wanted` and `forced`."""
        raise NotImplementedError


cdef class LinearSequences(Sequences):
    """Remembers the current sentence's recent scores, since a search comes back to the same sequences."""

    cdef Scorer scorer
    cdef Lanes lanes
    cdef vector[uint64_t] keys
    cdef vector[float] scores

    cdef int start(self, int32_t sentence, int32_t n_words) except -1 nogil:
        cdef int32_t word
        self.keys.assign(MEMORY, 0)
        self.scores.resize(MEMORY)
        self.tags.resize(n_words + 1)
        for word in range(n_words + 1):
            self.tags[word] = tag_of(self.lanes.words, sentence, word)
        return 0

    cdef float score(self, int32_t head, uint32_t sequence) noexcept nogil:
        cdef uint64_t key = <uint64_t>head << 32 | sequence
        cdef size_t slot = (key * 0x9E3779B97F4A7C15ULL >> 40) % MEMORY
        cdef Part part = Part(head, NONE, NONE, NONE, sequence, 0, 0)
        if self.keys[slot] != key:
            score_parts(self.scorer, self.lanes, &part, 1)
            self.keys[slot], self.scores[slot] = key, part.score
        return self.scores[slot]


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
        cdef LinearSequences sequences = LinearSequences()
        sequences.scorer, sequences.lanes = scorers.get(SEQUENCES), self.lanes
        self.sequences = sequences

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
        if not factors.pairs.empty():
            factors.link_pairs()
        if has(factors, SEQUENCES):
            (<LinearSequences>self.sequences).start(sentence, factors.n_words)
        return 0
