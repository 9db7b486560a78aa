"""Loopy belief propagation (Smith and Eisner 2008), with one variable for each word's head.

The factors are the tree constraint, by the Matrix-Tree theorem, each side's head automaton, each pair of arcs, and each
word's valency. A message is the logarithm of a factor's opinion of an arc, beside the word's other arcs.
"""

cimport cython
from libc.math cimport exp, log
from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from arcwise._core.decode.arcs cimport Arcs
from arcwise._core.decode.factors cimport (
    EDGE, MOST_DEPS, SEQUENCES, TRI_SIBLINGS, VALENCIES, Factors, Pair, Side, dep_in_order, has, has_parents, n_deps,
    step_at, triple_at,
)
from arcwise._core.decode.marginals cimport Marginals
from arcwise._core.decode.spanning cimport ChuLiuEdmonds
from arcwise._core.decode.swapping cimport ArcSwapping

from arcwise._core.decode.marginals import MatrixTree

cdef double TINY = 1e-12
cdef double DAMPING = 0.5

cdef struct Messages:  # to one arc
    double tree, head, valency
    double sides[2]  # of its dependent, to which it is the grandparent arc


cdef inline double weight_of(double score) noexcept nogil:
    return exp(min(max(score, -30.0), 30.0))


@cython.final
cdef class BeliefPropagation(ArcSwapping):
    """Leaves its beliefs in `marginals`, and climbs from the tree that they favour."""

    cdef int32_t n_iterations
    cdef double temperature
    cdef readonly Marginals marginals
    cdef Arcs scores  # what the tree factor hears
    cdef vector[Messages] messages
    cdef vector[Pair] pairs
    cdef vector[double] pair_messages, pair_weights, totals, step_weights, triple_weights, forward, backward, odds, found

    def __init__(self, Factors factors not None, int32_t n_iterations, double temperature):
        ArcSwapping.__init__(self, factors, ChuLiuEdmonds())
        self.n_iterations, self.temperature, self.marginals, self.scores = n_iterations, temperature, MatrixTree(), Arcs()

    cdef bint decode(self, Arcs arcs, bint single_root, int32_t* heads) except -1 nogil:
        if not self.spanning.decode(arcs, single_root, heads) or not self.assignment.factors.kinds:
            return ArcSwapping.decode(self, arcs, single_root, heads)
        if has(self.assignment.factors, SEQUENCES):
            raise ValueError("belief propagation cannot score whole sequences")
        cdef size_t arc
        self.start(self.assignment.factors)
        for _ in range(self.n_iterations):
            self.tell_tree(single_root)
            self.tell_others(self.assignment.factors)
        self.tell_tree(single_root)
        for arc in range(arcs.items.size()):
            self.scores.items[arc].score = self.marginals.result[arc]
        self.spanning.decode(self.scores, single_root, heads)
        self.assignment.assign(heads)
        self.assignment.climb(single_root)
        self.assignment.write(heads)
        return True

    cdef int start(self, Factors factors) except -1 nogil:
        cdef size_t i
        cdef Messages silence
        silence.tree = silence.head = silence.valency = silence.sides[0] = silence.sides[1] = 0
        self.scores.n_words, self.scores.items, self.scores.first = factors.n_words, factors.items, factors.first
        self.messages.assign(factors.items.size(), silence)
        self.totals.resize(factors.items.size())
        factors.all_pairs(self.pairs)
        self.pair_messages.assign(2 * self.pairs.size(), 0)
        self.pair_weights.resize(self.pairs.size())
        self.step_weights.resize(factors.steps.size())
        self.triple_weights.resize(factors.triples.size())
        for i in range(factors.items.size()):
            self.totals[i] = factors.items[i].score / self.temperature
        for i in range(self.pairs.size()):
            self.pair_weights[i] = weight_of(self.pairs[i].score / self.temperature)
        for i in range(factors.steps.size()):
            self.step_weights[i] = weight_of(factors.steps[i] / self.temperature)
        for i in range(factors.triples.size()):
            self.triple_weights[i] = weight_of(factors.triples[i] / self.temperature)
        self.forward.resize(max(factors.steps.size(), <size_t>(factors.n_words + 2) * (MOST_DEPS + 1)))
        self.backward.resize(self.forward.size())
        self.odds.resize(factors.n_words + 2)
        self.found.resize(factors.n_words + 2)
        return 0

    cdef inline void send(self, int32_t arc, double* message, double opinion, double damping) noexcept nogil:
        cdef double change = (1 - damping) * (opinion - message[0])
        message[0] += change
        self.totals.data()[arc] += change

    cdef inline double odds_without(self, int32_t arc, double message) noexcept nogil:
        """The odds of the arc against its word's others, if one message to it is left out."""
        cdef int32_t dep = self.scores.items[arc].dep, other
        cdef double others = TINY
        for other in range(self.scores.first[dep], self.scores.first[dep + 1]):
            if other != arc:
                others += weight_of(self.totals[other] - self.totals[arc] + message)
        return 1 / others

    cdef int tell_tree(self, bint single_root) except -1 nogil:
        cdef size_t arc
        for arc in range(self.totals.size()):
            self.scores.items[arc].score = self.totals[arc] - self.messages[arc].tree
        self.marginals.compute(self.scores, single_root)
        for arc in range(self.totals.size()):
            self.send(arc, &self.messages[arc].tree, log(self.marginals.result[arc] + 1e-100) - self.scores.items[arc].score, 0)
        return 0

    cdef void tell_others(self, Factors factors) noexcept nogil:
        cdef int32_t index
        cdef size_t i
        cdef double a, b
        cdef double* messages
        for index in range(2, 2 * factors.n_words + 2):
            self.tell_side(factors, index)
            if index % 2 and has(factors, VALENCIES):
                self.tell_valency(factors, index // 2)
        for i in range(self.pairs.size()):
            messages = &self.pair_messages[2 * i]
            if self.marginals.result[self.pairs[i].a] > 1e-6 or self.marginals.result[self.pairs[i].b] > 1e-6:
                a, b = self.odds_without(self.pairs[i].a, messages[0]), self.odds_without(self.pairs[i].b, messages[1])
                self.send(self.pairs[i].a, messages, log((1 + b * self.pair_weights[i]) / (1 + b)), DAMPING)
                self.send(self.pairs[i].b, messages + 1, log((1 + a * self.pair_weights[i]) / (1 + a)), DAMPING)

    cdef inline double step_odds(self, int32_t sibling, int32_t dep, const Side* side) noexcept nogil:
        """The chance that the step's dependent is taken, and those that it passes over are not."""
        cdef double chance = self.odds[dep] / (1 + self.odds[dep]) if dep != EDGE else 1
        cdef int32_t rank
        for rank in range(sibling + 1, dep or side.size):
            chance /= 1 + self.odds[rank]
        return chance

    cdef void tell_side(self, Factors factors, int32_t index) noexcept nogil:
        """Forward-backward over the states (sibling, dependent), for each parent."""
        cdef const Side* side = &factors.sides[index]
        cdef const int32_t* deps = &factors.deps[side.first_dep]
        cdef int32_t first = factors.first[index // 2], turn, dep, sibling, other, parent, at
        cdef double value, whole, prior, total = 0
        cdef double* found = self.found.data()
        for dep in range(1, side.size):
            self.odds[dep], found[dep] = self.odds_without(deps[dep], self.messages[deps[dep]].head), 0
        for parent in range(side.n_parents):
            whole = 0
            for turn in range(1, side.size + 1):
                dep = turn % side.size
                for sibling in range(turn):
                    value = sibling == EDGE
                    for other in range(sibling):
                        value += self.forward[step_at(side, other, sibling)] * self.triple(factors, side, other, sibling, dep)
                    at = step_at(side, sibling, dep)
                    self.forward[at] = value * self.step_weights[at + parent] * self.step_odds(sibling, dep, side)
                    self.backward[at] = dep == EDGE
                    whole += self.forward[at] * (dep == EDGE)
            prior = 1
            if has_parents(factors):
                prior = weight_of(self.totals[first + parent] - self.messages[first + parent].sides[index % 2])
                self.send(first + parent, &self.messages[first + parent].sides[index % 2], log(whole + 1e-300), DAMPING)
            total += prior * whole
            for sibling in range(side.size - 1, 0, -1):
                for turn in range(sibling + 1, side.size + 1):
                    dep = turn % side.size
                    at = step_at(side, sibling, dep)
                    value = self.backward[at] * self.step_weights[at + parent] * self.step_odds(sibling, dep, side)
                    for other in range(sibling):
                        self.backward.data()[step_at(side, other, sibling)] += value * self.triple(factors, side, other, sibling, dep)
                for other in range(sibling):
                    at = step_at(side, other, sibling)
                    found[sibling] += prior * self.forward[at] * self.backward[at]
        for dep in range(1, side.size):
            value = found[dep] / (total + 1e-300)
            if TINY < value < 1 - 1e-9:  # beyond that, the ratio is rounding noise
                self.send(deps[dep], &self.messages[deps[dep]].head, log(value / (1 - value) / self.odds[dep]), DAMPING)

    cdef inline double triple(self, Factors factors, const Side* side, int32_t earlier, int32_t sibling,
                              int32_t dep) noexcept nogil:
        return self.triple_weights[triple_at(side, sibling, dep) + earlier] if has(factors, TRI_SIBLINGS) else 1

    cdef void tell_valency(self, Factors factors, int32_t head) noexcept nogil:
        """Forward-backward over the number of dependents so far."""
        cdef int32_t n = n_deps(factors, head), width = MOST_DEPS + 1, i, count, more, arc
        cdef double* forward = self.forward.data()
        cdef double* backward = self.backward.data()
        cdef double taken, left
        for count in range(width):
            forward[count] = count == 0
            backward[count] = weight_of(factors.valencies[head * width + count] / self.temperature) if count <= n else 0
        for i in range(n):
            arc = dep_in_order(factors, head, i)
            self.odds[i] = 1 - 1 / (1 + self.odds_without(arc, self.messages[arc].valency))
            for count in range(width):
                forward[(i + 1) * width + count] = forward[i * width + count] * (1 - self.odds[i])
            for count in range(width):
                forward[(i + 1) * width + min(count + 1, width - 1)] += forward[i * width + count] * self.odds[i]
        for i in range(n - 1, -1, -1):
            taken = left = 1e-300
            for count in range(width):
                more = min(count + 1, width - 1)
                taken += forward[i * width + count] * backward[more]
                left += forward[i * width + count] * backward[count]
                backward[count] = backward[count] * (1 - self.odds[i]) + backward[more] * self.odds[i]
            arc = dep_in_order(factors, head, i)
            self.send(arc, &self.messages[arc].valency, log(taken / left), DAMPING)
