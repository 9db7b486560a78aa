"""One dynamic oracle for the systems that link s0 with b0: arc-eager, both Covingtons, planar and 2-planar.

A state's loss is the number of gold arcs out of reach, plus the cycles that the arcs made would form with those
still in reach (Gómez-Rodríguez and Fernández-González 2015). It is exact when several roots are allowed; for 2-planar,
given the assignment of arcs to planes (Fernández-González and Gómez-Rodríguez 2018). A move costs O(n) to judge,
so long sentences get a static oracle instead.
"""

from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from arcwise._core.decode.arcs cimport cross
from arcwise._core.transition.oracles cimport GoldWord, Oracle, cheapest
from arcwise._core.transition.transitions cimport (
    CLOSING, LEFT, LONGEST_ORDINARY, MOST_MOVES, READING, REDUCE, RIGHT, SHIFT, SWITCH, State,
)
from arcwise._core.scoring.words cimport NONE, ROOT

cpdef enum Family:
    EAGER
    COVINGTON
    PROJECTIVE_COVINGTON
    PLANAR

cdef enum:
    NO_MOVE = -1

cdef struct Word:
    int32_t for_b0, for_later  # one bit for each plane in which it can still be linked to b0, and to a later word
    int32_t head  # the arc made, or in reach
    int32_t walk


cdef int32_t canonical_move(const GoldWord* gold, const State* state, int32_t legal) noexcept nogil:
    """Nivre's (2008) static oracle: goes down the stack for as long as b0 lacks a gold arc to its left."""
    cdef int32_t b0 = state.b0, s0 = state.s0, dep = gold[b0].first_dep, active = 1 << state.plane
    cdef int32_t planes = 0  # of the arcs that b0 lacks
    if legal >> LEFT & 1 and gold[s0].head == b0 and gold[s0].planes & active:
        return LEFT
    if legal >> RIGHT & 1 and gold[b0].head == s0 and gold[b0].planes & active:
        return RIGHT
    if ROOT < gold[b0].head < b0 and state.nodes[b0].head == NONE:
        planes = gold[b0].planes
    while NONE < dep < b0 and not planes & active:
        planes |= gold[dep].planes * (state.nodes[dep].head == NONE)
        dep = gold[dep].next_dep
    if legal >> REDUCE & 1 and (planes & active or not legal >> SHIFT & 1):
        return REDUCE
    if legal >> SWITCH & 1 and planes & ~active:
        return SWITCH
    return SHIFT if legal >> SHIFT & 1 else LEFT if legal >> LEFT & 1 else RIGHT


cdef class LossOracle(Oracle):
    """It keeps scratch memory, so each thread needs its own."""

    cdef Family family
    cdef bint has_two_planes
    cdef vector[Word] words
    cdef vector[int32_t] queue

    def __init__(self, Family family, *, bint two_planes=False):
        self.longest_dynamic, self.family, self.has_two_planes = LONGEST_ORDINARY, family, two_planes

    cdef void start(self, GoldWord* gold, const int32_t* heads, int32_t n_words) noexcept nogil:
        Oracle.start(self, gold, heads, n_words)
        self.words.resize(max(self.words.size(), <size_t>n_words + 1))
        if self.has_two_planes:
            self.assign_planes(gold, n_words)

    cdef void assign_planes(self, GoldWord* gold, int32_t n_words) noexcept nogil:
        """Two-colours the graph of crossings. Arcs that cross none stay in the first plane, so that switching is rare."""
        cdef int32_t first, arc, other
        for first in range(1, n_words + 1):
            if gold[first].planes != 3:
                continue
            gold[first].planes = 1
            self.queue.assign(1, first)
            while not self.queue.empty():
                arc = self.queue.back()
                self.queue.pop_back()
                for other in range(1, n_words + 1):
                    if gold[other].planes != 3 or gold[arc].head == ROOT or gold[other].head == ROOT:
                        continue  # arcs from the root are made last, in no plane
                    if cross(gold[arc].head, arc, gold[other].head, other):
                        gold[other].planes = 3 - gold[arc].planes
                        self.queue.push_back(other)

    cdef int32_t best_moves(self, GoldWord* gold, State* state, int32_t legal) noexcept nogil:
        cdef int32_t costs[MOST_MOVES]
        cdef int32_t move, least = state.n_words
        if state.b0 == ROOT:
            return legal
        if state.n_words > self.longest_dynamic:
            return 1 << canonical_move(gold, state, legal)
        for move in range(SWITCH):
            if legal >> move & 1:
                costs[move] = self.loss_after(gold, state, move)
                least = min(least, costs[move])
        if legal >> SWITCH & 1 and least > self.loss_after(gold, state, NO_MOVE):
            return 1 << SWITCH  # it never loses an arc, so it is best only when it is needed
        return cheapest(costs, legal & ~(1 << SWITCH))

    cdef void mark_reach(self, const State* state, int32_t move) noexcept nogil:
        cdef Word* words = self.words.data()
        cdef Family family = EAGER if state.phase == CLOSING else self.family
        cdef int32_t word, active = 1 << state.plane, top = state.s0
        cdef bint is_arc = move == LEFT or move == RIGHT
        cdef bint pops = move == REDUCE or (move == LEFT and family != PLANAR) or (is_arc and family == COVINGTON)
        cdef bint pushes = move == SHIFT or (move == RIGHT and (family == EAGER or family == PROJECTIVE_COVINGTON))
        for word in range(state.b0):
            words[word].for_b0 = words[word].for_later = 0
        if pops:
            top = state.nodes[top].below
        word = top
        while word != NONE:
            words[word].for_b0 = words[word].for_later = active
            word = state.nodes[word].below
        word = state.t0
        if family == PLANAR:
            while word != NONE:
                words[word].for_b0 = words[word].for_later = words[word].for_b0 | 3 - active
                word = state.nodes[word].below_other
        elif family == COVINGTON or not is_arc:  # the words that the walk has passed come back with the next SHIFT
            while word != NONE:
                words[word].for_later = active
                word = state.nodes[word].below
        if pushes:
            for word in range(state.b0):
                words[word].for_b0 = 0

    cdef int32_t loss_after(self, const GoldWord* gold, const State* state, int32_t move) noexcept nogil:
        cdef Word* words = self.words.data()
        cdef int32_t b0 = state.b0, loss = 0, word, head, left, right, planes
        self.mark_reach(state, move)
        for word in range(1, state.n_words + 1):
            head = state.nodes[word].head
            if move == LEFT and word == state.s0:
                head = b0
            elif move == RIGHT and word == b0:
                head = state.s0
            elif head == NONE:
                left, right = min(word, gold[word].head), max(word, gold[word].head)
                if left == ROOT or left >= b0:
                    planes = 3 * (left == ROOT or state.phase == READING)
                elif right > b0:
                    planes = words[left].for_later * (state.phase == READING)
                else:
                    planes = words[left].for_b0 * (right == b0)
                head = gold[word].head if planes & gold[word].planes else NONE
            words[word].head, words[word].walk = head, 0
            loss += head != gold[word].head
        for word in range(1, state.n_words + 1):
            head = word
            while head > ROOT and not words[head].walk:
                words[head].walk = word
                head = words[head].head
            loss += head > ROOT and words[head].walk == word
        return loss
