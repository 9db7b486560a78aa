"""Oracles: the moves that lose the fewest gold arcs."""

from libc.stdint cimport INT32_MAX, int32_t

from arcwise._core.transition.transitions cimport LEFT, MOST_MOVES, RIGHT, SHIFT, SWAP
from arcwise._core.scoring.words cimport NONE, ROOT


cdef int32_t cheapest(const int32_t* costs, int32_t legal) noexcept nogil:
    cdef int32_t move, least = INT32_MAX, moves = 0
    for move in range(MOST_MOVES):
        if legal >> move & 1 and costs[move] <= least:
            moves = 1 << move | (moves if costs[move] == least else 0)
            least = costs[move]
    return moves


cdef inline void settle(GoldWord* gold, int32_t word) noexcept nogil:
    """The word's gold arc is made, or lost."""
    gold[gold[word].head].n_pending -= gold[word].is_pending
    gold[word].is_pending = False


cdef void order_projectively(GoldWord* gold, int32_t n_words) noexcept nogil:
    """Numbers the words by an in-order walk, with the root last, and passes their components down."""
    cdef int32_t word = ROOT, dep = gold[ROOT].first_dep, place = 0, least = n_words + 1
    gold[ROOT].order = n_words + 1
    while word != NONE:
        if gold[word].order == 0 and (dep == NONE or dep > word):
            place += 1
            gold[word].order = place
        if dep == NONE:
            word, dep = gold[word].head, gold[word].next_dep
        else:
            gold[dep].component = gold[word].component if gold[dep].is_local else dep
            word, dep = dep, gold[dep].first_dep
    for word in range(n_words, -1, -1):
        gold[word].least_later_order = least
        least = min(least, gold[word].order)


cdef void mark_local_arcs(GoldWord* gold, int32_t n_words) noexcept nogil:
    """Finds the maximal projective components (Nivre et al. 2009) by parsing without swaps."""
    cdef int32_t word, top = NONE, second, dep
    for word in range(1, n_words + 1):
        gold[word].least_later_order, top = top, word  # not yet needed, so it chains the stack
        while gold[top].least_later_order != NONE:
            second = gold[top].least_later_order
            if gold[second].head == top and not gold[second].n_pending:
                dep, gold[top].least_later_order = second, gold[second].least_later_order
            elif gold[top].head == second and not gold[top].n_pending:
                dep, top = top, second
            else:
                break
            gold[dep].is_local = True
            gold[gold[dep].head].n_pending -= 1
    for word in range(1, n_words + 1):
        gold[gold[word].head].n_pending += gold[word].is_local


cdef class Oracle:
    cdef void start(self, GoldWord* gold, const int32_t* heads, int32_t n_words) noexcept nogil:
        cdef int32_t word, head
        for word in range(NONE, n_words + 1):
            gold[word] = GoldWord(NONE, NONE, NONE, 0, 0, 0, word > ROOT, False, False, word, 3)
        for word in range(n_words, 0, -1):
            gold[word].head = head = heads[word - 1]
            gold[word].next_dep, gold[head].first_dep = gold[head].first_dep, word
            gold[head].n_pending += 1
        mark_local_arcs(gold, n_words)
        order_projectively(gold, n_words)

    cdef int32_t best_moves(self, GoldWord* gold, State* state, int32_t legal) noexcept nogil:
        """One bit for each best move; never none."""
        return legal

    cdef int32_t static_move(self, GoldWord* gold, State* state, int32_t legal) noexcept nogil:
        """One of the best moves: an arc if possible, else the first."""
        cdef int32_t moves = self.best_moves(gold, state, legal), move = SHIFT
        if moves & (1 << LEFT | 1 << RIGHT):
            move = LEFT
        while not moves >> move & 1:
            move += 1
        return move

    cdef void follow(self, GoldWord* gold, const State* state, int32_t move) noexcept nogil:
        """Is told each move, before it is applied."""


cdef class ArcStandardOracle(Oracle):
    """Makes an arc as soon as its dependent is complete. `lazy` puts off each swap until the projective component
    of s0 is complete (Nivre et al. 2009)."""

    cdef bint has_swap, is_lazy

    def __init__(self, *, bint swap=False, bint lazy=False):
        self.has_swap, self.is_lazy = swap, lazy

    cdef int32_t best_moves(self, GoldWord* gold, State* state, int32_t legal) noexcept nogil:
        cdef int32_t s0 = state.s0, s1 = state.nodes[s0].below, other = s1, move
        for move in range(LEFT, SWAP if self.has_swap else MOST_MOVES - 1, 2):
            if legal >> move & 1 and gold[other].head == s0 and is_complete(gold, state, other):
                return 1 << move
            if legal >> (move + 1) & 1 and gold[s0].head == other and is_complete(gold, state, s0):
                return 1 << (move + 1)
            other = state.nodes[other].below
        if self.has_swap and legal >> SWAP & 1 and gold[s0].order < gold[s1].order:
            if not self.is_lazy or gold[s0].component != gold[state.b0].component:
                return 1 << SWAP
        return legal & -legal  # SHIFT, unless the tree is out of the system's reach


cdef inline bint is_complete(const GoldWord* gold, const State* state, int32_t word) noexcept nogil:
    return state.nodes[word].lvalency + state.nodes[word].rvalency == gold[word].n_pending


cdef class ArcHybridOracle(Oracle):
    """The static-dynamic oracle of de Lhoneux et al. (2017): dynamic but for SWAP, and exact on projective trees.

    Unlike theirs, it makes the arcs that it can before it swaps, and keeps guiding after a wrong or missed swap.
    """

    def __cinit__(self):
        self.longest_dynamic = INT32_MAX

    cdef int32_t best_moves(self, GoldWord* gold, State* state, int32_t legal) noexcept nogil:
        cdef int32_t costs[MOST_MOVES]
        cdef int32_t s0 = state.s0, b0 = state.b0
        cdef GoldWord* top = &gold[s0]
        costs[LEFT] = top.n_pending + (top.is_pending and top.head != b0)
        costs[RIGHT] = top.n_pending + (top.is_pending and top.head != state.nodes[s0].below)
        if legal >> SWAP & 1 and top.order > gold[b0].order:
            costs[SHIFT] = 1
            if costs[LEFT] == 0 or legal >> RIGHT & 1 and costs[RIGHT] == 0:
                return cheapest(costs, legal & ~(1 << SWAP))
            return 1 << SHIFT if gold[b0].is_local and gold[b0].head > b0 else 1 << SWAP
        costs[SHIFT] = lose_by_shift(gold, state, False)
        return cheapest(costs, legal & ~(1 << SWAP))

    cdef void follow(self, GoldWord* gold, const State* state, int32_t move) noexcept nogil:
        cdef int32_t dep = gold[state.s0].first_dep
        if move == SHIFT:
            lose_by_shift(gold, state, True)
            gold[state.b0].is_stacked = True
            return
        gold[state.s0].is_stacked = False
        if move != SWAP:
            settle(gold, state.s0)
            while dep != NONE:
                settle(gold, dep)
                dep = gold[dep].next_dep


cdef int32_t lose_by_shift(GoldWord* gold, const State* state, bint is_applied) noexcept nogil:
    """The arcs between b0 and the stack that a shift loses: none if b0 will be swapped back."""
    cdef int32_t b0 = state.b0, n_lost = 0, head = gold[b0].head, word = b0
    if gold[b0].least_later_order < gold[b0].order:
        while word > ROOT:
            if word > b0 and gold[word].order < gold[b0].order:
                return 0
            word = state.nodes[word].after
    if gold[b0].is_pending and gold[head].is_stacked and head != state.s0:
        n_lost += 1
        if is_applied:
            settle(gold, b0)
    word = gold[b0].first_dep
    while word != NONE:
        if gold[word].is_pending and gold[word].is_stacked:
            n_lost += 1
            if is_applied:
                settle(gold, word)
        word = gold[word].next_dep
    return n_lost
