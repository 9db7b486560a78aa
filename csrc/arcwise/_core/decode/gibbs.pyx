"""Sampling over trees (Nakagawa 2007; Zhang et al. 2014), from the tree that arc swapping finds.

A sweep draws each word's head given the others, and proposes that it change places with its head. Every sentence
starts from the same seed.
"""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t, uint64_t
from libcpp.vector cimport vector

from arcwise._core.decode.arcs cimport Arcs
from arcwise._core.decode.factors cimport Factors
from arcwise._core.decode.marginals cimport Marginals
from arcwise._core.scoring.random cimport exp_of_negative, next_random
from arcwise._core.decode.spanning cimport ChuLiuEdmonds
from arcwise._core.decode.swapping cimport ArcSwapping

cdef enum:
    COOLING_SWEEPS = 10


cdef class Gibbs(ArcSwapping):
    """Anneals again and again and keeps the best tree or, given `marginals` to fill, samples at a steady temperature
    and finds the tree with the most expected right heads."""

    cdef int32_t n_sweeps
    cdef float temperature
    cdef Marginals marginals
    cdef Arcs counts
    cdef vector[float] chances
    cdef uint64_t random

    def __init__(self, Factors factors not None, int32_t n_sweeps, float temperature, Marginals marginals=None):
        ArcSwapping.__init__(self, factors, ChuLiuEdmonds())
        self.n_sweeps, self.temperature, self.marginals, self.counts = n_sweeps, temperature, marginals, Arcs()

    cdef bint decode(self, Arcs arcs, bint single_root, int32_t* heads) except -1 nogil:
        if not ArcSwapping.decode(self, arcs, single_root, heads):
            return False
        if not self.assignment.factors.kinds:
            return True
        self.random = arcs.n_words
        self.chances.resize(arcs.items.size())
        if self.marginals is not None:
            return self.decode_marginals(arcs, single_root, heads)
        cdef double best = self.assignment.total()
        cdef int32_t step
        for _ in range(max(self.n_sweeps // COOLING_SWEEPS, 1)):
            for step in range(COOLING_SWEEPS):
                self.sweep(arcs, single_root, self.temperature * (COOLING_SWEEPS - step) / COOLING_SWEEPS)
            self.assignment.climb(single_root)
            if self.assignment.total() > best + 1e-4:
                best = self.assignment.total()
                self.assignment.write(heads)
            else:
                self.assignment.assign(heads)
        return True

    cdef bint decode_marginals(self, Arcs arcs, bint single_root, int32_t* heads) except -1 nogil:
        cdef int32_t word
        cdef size_t arc
        self.marginals.result.assign(arcs.items.size(), 0)
        cdef double* shares = self.marginals.result.data()
        for _ in range(self.n_sweeps):
            self.sweep(arcs, single_root, self.temperature)
            for word in range(1, arcs.n_words + 1):
                shares[self.assignment.arcs[word]] += 1.0 / self.n_sweeps
        self.counts.n_words, self.counts.items, self.counts.first = arcs.n_words, arcs.items, arcs.first
        for arc in range(arcs.items.size()):
            self.counts.items[arc].score = shares[arc]
        return self.spanning.decode(self.counts, single_root, heads)

    cdef void sweep(self, Arcs arcs, bint single_root, float temperature) noexcept nogil:
        cdef int32_t word, arc, chosen
        cdef float highest, total, draw, gain
        cdef float* chances = self.chances.data()
        for word in range(1, arcs.n_words + 1):
            highest = total = 0
            chosen = self.assignment.arcs[word]
            for arc in range(arcs.first[word], arcs.first[word + 1]):
                chances[arc] = 0
                if arc != chosen:
                    chances[arc] = self.assignment.gain(arc) if self.assignment.keeps_tree(arc, single_root) else -INFINITY
                highest = max(highest, chances[arc])
            for arc in range(arcs.first[word], arcs.first[word + 1]):
                chances[arc] = exp_of_negative((chances[arc] - highest) / temperature)
                total += chances[arc]
            draw = total * self.uniform()
            for arc in range(arcs.first[word], arcs.first[word + 1]):
                if chances[arc] > 0 and draw >= 0:
                    chosen, draw = arc, draw - chances[arc]
            if chosen != self.assignment.arcs[word]:
                self.assignment.choose(chosen)
            # A flip is undone by its partner's flip, so words are drawn at random to keep the proposal symmetric.
            self.assignment.flip(1 + next_random(&self.random) % arcs.n_words, temperature * self.log_uniform(), &gain)

    cdef inline float uniform(self) noexcept nogil:
        return (next_random(&self.random) >> 8) / <float>(1 << 24)

    cdef inline float log_uniform(self) noexcept nogil:
        """The inverse of exp_of_negative, by square roots, which every CPU rounds alike."""
        cdef float value = self.uniform()
        for _ in range(8):
            value = sqrt(value)
        return (value - 1) * 256
