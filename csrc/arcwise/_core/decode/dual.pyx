"""Dual decomposition (Koo et al. 2010): a spanning tree and one automaton for each side of each word are priced into
agreement. When they agree, or the bound that they give meets the best tree seen, that tree is provably the best."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint8_t
from libcpp.vector cimport vector

from arcwise._core.decode.arcs cimport Arcs, Decoder
from arcwise._core.decode.automata cimport reach, sibling_before, take_step
from arcwise._core.decode.factors cimport CROSSINGS, EDGE, Factors, Side, has_parents, step_at
from arcwise._core.decode.spanning cimport ChuLiuEdmonds
from arcwise._core.decode.swapping cimport ArcSwapping
from arcwise._core.scoring.words cimport NONE, ROOT

cdef double TOLERANCE = 1e-3

cdef struct Copies:  # besides the tree, the arc's head decides on it, and so does its dependent, as a grandparent
    float head_price, dep_price
    bint by_head, by_dep, by_tree


@cython.final
cdef class DualDecomposition(ArcSwapping):
    """Starts from the tree that arc swapping finds, and takes Polyak's steps toward its score."""

    cdef int32_t n_iterations
    cdef Arcs priced
    cdef vector[Copies] copies
    cdef vector[float] values, bonuses, word_scores
    cdef vector[uint8_t] is_stale  # of each word: has one of its prices changed?
    cdef vector[int32_t] tree

    def __init__(self, Factors factors not None, int32_t n_iterations):
        ArcSwapping.__init__(self, factors, ChuLiuEdmonds())
        self.n_iterations, self.priced = n_iterations, Arcs()

    cdef bint decode(self, Arcs arcs, bint single_root, int32_t* heads) except -1 nogil:
        if not ArcSwapping.decode(self, arcs, single_root, heads):
            return False
        if not self.assignment.factors.kinds:
            return True
        if self.assignment.factors.kinds >> <int>CROSSINGS:
            raise ValueError("head automata cannot score these parts")
        cdef int32_t n = arcs.n_words, n_disputes, n_setbacks = 0
        cdef double best = self.assignment.total(), bound, lowest_bound = INFINITY
        self.priced.n_words, self.priced.items, self.priced.first = n, arcs.items, arcs.first
        self.copies.assign(arcs.items.size(), Copies(0, 0, False, False, False))
        self.values.resize(self.assignment.factors.steps.size())
        self.is_stale.assign(n + 1, True)
        self.word_scores.resize(n + 1)
        self.bonuses.resize(n + 1)
        self.tree.resize(n)
        for _ in range(self.n_iterations):
            bound = self.solve(self.assignment.factors, single_root)
            self.assignment.assign(self.tree.data())
            if self.assignment.total() > best:
                self.assignment.climb(single_root)
                self.assignment.write(heads)
                best = self.assignment.total()
            if bound - best < TOLERANCE:
                self.n_proved += 1
                break
            n_setbacks += bound > lowest_bound
            lowest_bound = min(bound, lowest_bound)
            n_disputes = self.reprice(self.assignment.factors, 0)
            self.reprice(self.assignment.factors, 1.5 * (bound - best) / max(n_disputes, 1) / (1 + n_setbacks / 50.0))
        return True

    cdef double solve(self, Factors factors, bint single_root) except? -1 nogil:
        """Lets the tree and the automata choose alone. The sum of their scores bounds that of every tree."""
        cdef int32_t word, arc
        cdef double bound = 0
        self.spanning.decode(self.priced, single_root, self.tree.data())
        for word in range(1, factors.n_words + 1):
            if self.is_stale[word]:
                self.word_scores[word], self.is_stale[word] = self.solve_word(factors, word), False
            bound += self.word_scores[word]
            for arc in range(factors.first[word], factors.first[word + 1]):
                self.copies[arc].by_tree = factors.items[arc].head == self.tree[word - 1]
                if self.copies[arc].by_tree:
                    bound += self.priced.items[arc].score
        return bound

    cdef float solve_word(self, Factors factors, int32_t word) noexcept nogil:
        cdef int32_t index, rank, sibling, arc, parent, best_parent = 0, last
        cdef float score, best = -INFINITY
        cdef const Side* side
        for index in range(2 * word, 2 * word + 2):
            side = &factors.sides[index]
            take_step(factors, side, self.values.data(), EDGE, EDGE, 0)
            for rank in range(1, side.size):
                arc = factors.deps[side.first_dep + rank]
                self.copies[arc].by_head = False
                for sibling in range(rank):
                    self.bonuses[sibling] = self.copies[arc].head_price
                reach(factors, side, self.values.data(), rank, self.bonuses.data())
        for parent in range(side.n_parents):
            score = self.copies[factors.first[word] + parent].dep_price
            for index in range(2 * word, 2 * word + 2):
                score += self.best_ending(&factors.sides[index], parent, &last)
            if score > best:
                best_parent, best = parent, score
        for parent in range(side.n_parents):
            self.copies[factors.first[word] + parent].by_dep = parent == best_parent
        for index in range(2 * word, 2 * word + 2):
            side, rank = &factors.sides[index], EDGE
            self.best_ending(side, best_parent, &last)
            while last != EDGE:
                self.copies[factors.deps[side.first_dep + last]].by_head = True
                last, rank = sibling_before(factors, side, self.values.data(), best_parent, last, rank), last
        return best

    cdef inline float best_ending(self, const Side* side, int32_t parent, int32_t* last) noexcept nogil:
        cdef int32_t rank
        last[0] = EDGE
        for rank in range(1, side.size):
            if self.values[step_at(side, rank, EDGE) + parent] > self.values[step_at(side, last[0], EDGE) + parent]:
                last[0] = rank
        return self.values[step_at(side, last[0], EDGE) + parent]

    cdef int32_t reprice(self, Factors factors, float step) noexcept nogil:
        """Makes a disputed arc dearer for whoever wants it, and returns the number of disputes."""
        cdef int32_t arc, n_disputes = 0, by_head, by_dep
        cdef Copies* copies
        for arc in range(<int32_t>self.copies.size()):
            copies = &self.copies[arc]
            by_head = (copies.by_head - copies.by_tree) * (factors.items[arc].head != ROOT)
            by_dep = (copies.by_dep - copies.by_tree) * has_parents(factors)
            if by_head or by_dep:
                n_disputes += by_head * by_head + by_dep * by_dep
                copies.head_price -= step * by_head
                copies.dep_price -= step * by_dep
                self.priced.items[arc].score = factors.items[arc].score - copies.head_price - copies.dep_price
                self.is_stale[factors.items[arc].head] |= by_head != 0
                self.is_stale[factors.items[arc].dep] |= by_dep != 0
        return n_disputes
