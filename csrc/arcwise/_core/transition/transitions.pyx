"""Transition systems: which moves are legal, and what they do. They know no scores.

In all of them the root is the last item of the buffer, and any sequence of legal moves ends in a tree.
"""

from libc.stdint cimport int32_t

from arcwise._core.trees.tree cimport attach, clear_tree, edit
from arcwise._core.scoring.words cimport NONE, ROOT

cdef enum:
    KEPT_BY_SWITCH = 100  # words of each stack: all that features can address


cdef inline void push(State* state) noexcept nogil:
    cdef int32_t word = state.b0
    edit(state.nodes, word, state.edited).below = state.s0
    state.s0, state.b0 = word, state.nodes[word].after
    if word == state.n0:
        state.n0 = word + 1 if ROOT < word < state.n_words else ROOT


cdef inline int32_t pop(State* state) noexcept nogil:
    cdef int32_t word = state.s0
    state.s0 = state.nodes[word].below
    return word


cdef inline void unshift(State* state, int32_t word) noexcept nogil:
    edit(state.nodes, word, state.edited).after = state.b0
    state.b0 = word


cdef inline void add_arc(State* state, int32_t head, int32_t dep) noexcept nogil:
    attach(state.nodes, head, dep, state.edited)
    state.dep = dep


cdef inline bint is_headless(const State* state, int32_t word) noexcept nogil:
    return word != NONE and state.nodes[word].head == NONE


cdef class System:
    cdef void start(self, State* state, Node* nodes, int32_t n_words, bint single_root) noexcept nogil:
        cdef int32_t word
        clear_tree(nodes, n_words)
        for word in range(1, n_words):
            nodes[word].after = word + 1
        nodes[n_words].after = ROOT
        state[0] = State(nodes, NULL, n_words, NONE, 1, NONE, 1, 10 * n_words + 2000, NONE, 0, READING, False, single_root)

    cdef int32_t legal(self, const State* state) noexcept nogil:
        """One bit for each legal move; none when the tree is complete."""
        return 0

    cdef void apply(self, State* state, int32_t move) noexcept nogil:
        pass


cdef class ArcHybrid(System):
    """Kuhlmann et al. (2011): s0 leaves the stack as a dependent of b0 (LEFT) or of s1 (RIGHT).

    SWAP puts s0 behind b0, which allows any tree (de Lhoneux et al. 2017).
    """

    def __init__(self, *, bint swap=False):
        self.n_moves = 3 + swap

    cdef int32_t legal(self, const State* state) noexcept nogil:
        cdef bint has_s0 = state.s0 != NONE, has_s1 = state.nodes[state.s0].below != NONE, has_b0 = state.b0 != ROOT
        return (
            has_b0 << SHIFT
            | (has_s0 & (has_b0 | (not has_s1) | (not state.single_root))) << LEFT
            | has_s1 << RIGHT
            | (has_s0 & (state.s0 < state.b0) & (state.budget > 0) & (self.n_moves > SWAP)) << SWAP
        )

    cdef void apply(self, State* state, int32_t move) noexcept nogil:
        cdef int32_t word
        state.dep = NONE
        if move == SHIFT:
            push(state)
            return
        word = pop(state)
        if move == SWAP:
            edit(state.nodes, word, state.edited).after = state.nodes[state.b0].after
            edit(state.nodes, state.b0, state.edited).after = word
            state.budget -= 1
        else:
            add_arc(state, state.b0 if move == LEFT else state.s0, word)


cdef class ArcStandard(System):
    """Nivre (2004): arcs between s0 and s1, whose dependent leaves the stack.

    SWAP returns s1 to the buffer, which allows any tree (Nivre 2009). Instead, with a `reach` above 1, moves
    LEFT + 2 and RIGHT + 2 link s0 with s2, and so on (Attardi 2006).
    """

    cdef int32_t reach
    cdef bint has_swap

    def __init__(self, *, bint swap=False, int32_t reach=1):
        self.has_swap, self.reach = swap, 1 if swap else min(max(reach, 1), 3)
        self.n_moves = 1 + 2 * self.reach + swap

    cdef int32_t legal(self, const State* state) noexcept nogil:
        cdef int32_t s1 = state.nodes[state.s0].below, other = s1, depth
        if state.s0 == ROOT:
            return (s1 != NONE) << LEFT
        cdef int32_t moves = (state.b0 != ROOT or s1 == NONE or not state.single_root) << SHIFT
        for depth in range(self.reach):
            moves |= (other != NONE) * (1 << LEFT | 1 << RIGHT) << 2 * depth
            other = state.nodes[other].below
        return moves | (self.has_swap and NONE < s1 < state.s0 and state.budget > 0) << SWAP

    cdef void apply(self, State* state, int32_t move) noexcept nogil:
        cdef int32_t above = state.s0, other
        cdef bint is_swap = self.has_swap and move == SWAP
        state.dep = NONE
        if move == SHIFT:
            push(state)
            return
        for _ in range(0 if is_swap else (move - 1) // 2):
            above = state.nodes[above].below
        other = state.nodes[above].below
        if move % 2 == RIGHT % 2:
            add_arc(state, other, pop(state))
            return
        edit(state.nodes, above, state.edited).below = state.nodes[other].below
        if is_swap:
            unshift(state, other)
            state.budget -= 1
        else:
            add_arc(state, state.s0, other)


cdef class Closing(System):
    """The systems that link s0 with b0, and can reach the end of the input with several words that have no head.

    They then stack those words. Each hangs from the root or, for a single root, the last two are linked in turn.
    """

    cdef int32_t legal_to_read(self, const State* state) noexcept nogil:
        return 0

    cdef void read(self, State* state, int32_t move) noexcept nogil:
        pass

    cdef int32_t legal(self, const State* state) noexcept nogil:
        if state.phase != CLOSING:
            return self.legal_to_read(state)
        return (state.s0 != NONE) << LEFT | (state.b0 != ROOT) << RIGHT

    cdef void apply(self, State* state, int32_t move) noexcept nogil:
        cdef int32_t word
        state.dep = NONE
        if state.phase != CLOSING:
            self.read(state, move)
            if state.b0 != ROOT:
                return
            state.phase, state.s0, state.t0, state.plane = CLOSING, NONE, NONE, 0
            for word in range(1, state.n_words + 1):
                if is_headless(state, word):
                    edit(state.nodes, word, state.edited).below = state.s0
                    state.s0 = word
        elif move == LEFT:
            add_arc(state, state.b0, pop(state))
        else:
            add_arc(state, state.s0, state.b0)
            state.b0 = ROOT
        if state.b0 == ROOT and state.single_root and state.nodes[state.s0].below != NONE:
            unshift(state, pop(state))
        elif state.b0 != ROOT and state.s0 == NONE:
            push(state)


cdef class ArcEager(Closing):
    """Nivre (2003): LEFT pops s0, RIGHT pushes b0, and REDUCE pops a word that has its head.

    For a single root, headless words return to the buffer at the end (Nivre and Fernández-González 2014).
    """

    cdef bint allow_reduce

    def __init__(self, *, bint allow_reduce=False):
        self.n_moves, self.allow_reduce = 4, allow_reduce

    cdef int32_t legal_to_read(self, const State* state) noexcept nogil:
        cdef bint has_s0 = state.s0 != NONE, is_free = is_headless(state, state.s0), is_new = state.phase == READING
        return (
            (is_new or not has_s0) << SHIFT
            | is_free << LEFT
            | has_s0 << RIGHT
            | (has_s0 and (not is_free or self.allow_reduce and is_new)) << REDUCE
        )

    cdef void read(self, State* state, int32_t move) noexcept nogil:
        if move == LEFT:
            add_arc(state, state.b0, pop(state))
        elif move == REDUCE:
            pop(state)
        else:
            if move == RIGHT:
                add_arc(state, state.s0, state.b0)
            push(state)
        if state.b0 == ROOT and state.single_root:
            while state.nodes[state.s0].head != NONE:
                pop(state)
            if state.nodes[state.s0].below != NONE:
                state.phase = UNSHIFTING
                unshift(state, pop(state))


cdef inline bint may_attach(const State* state, int32_t head, int32_t dep) noexcept nogil:
    """Would the arc leave each word with at most one head, and close no cycle?"""
    if head == NONE or not is_headless(state, dep):
        return False
    while state.nodes[head].head != NONE:
        head = state.nodes[head].head
    return head != dep


cdef inline int32_t legal_arcs(const State* state) noexcept nogil:
    return may_attach(state, state.b0, state.s0) << LEFT | may_attach(state, state.s0, state.b0) << RIGHT


cdef inline void link_focus_words(State* state, int32_t move) noexcept nogil:
    if move == LEFT:
        add_arc(state, state.b0, state.s0)
    elif move == RIGHT:
        add_arc(state, state.s0, state.b0)


cdef class Covington(Closing):
    """Covington (2001), as in Nivre (2008): s0 walks left from b0 over every word, and SHIFT ends the walk."""

    cdef bint allow_shift

    def __init__(self, *, bint allow_shift=True):
        self.n_moves, self.allow_shift = 4, allow_shift

    cdef int32_t legal_to_read(self, const State* state) noexcept nogil:
        cdef bint may_pass = state.s0 != NONE and state.budget > 0
        return (self.allow_shift or not may_pass) << SHIFT | legal_arcs(state) | may_pass << NO_ARC

    cdef void read(self, State* state, int32_t move) noexcept nogil:
        if move == SHIFT:
            state.s0 = state.t0
            push(state)
            state.t0 = state.s0
        else:
            link_focus_words(state, move)
            pop(state)
            state.budget -= move == NO_ARC


cdef class ProjectiveCovington(Covington):
    """The walk passes only words that have a head, and an arc removes the words under it. t0 is where walks start."""

    cdef int32_t legal_to_read(self, const State* state) noexcept nogil:
        cdef bint is_free = is_headless(state, state.s0)
        cdef bint may_pass = state.s0 != NONE and not is_free and state.budget > 0
        return (
            (self.allow_shift or not may_pass) << SHIFT
            | is_free << LEFT
            | (state.s0 != NONE) << RIGHT
            | may_pass << NO_ARC
        )

    cdef void read(self, State* state, int32_t move) noexcept nogil:
        if move == RIGHT:
            link_focus_words(state, move)
            state.t0, move = state.s0, SHIFT
        Covington.read(self, state, move)
        if move == LEFT:
            state.t0 = state.s0


cdef class Planar(Closing):
    """Gómez-Rodríguez and Nivre (2010): arcs move nothing, and REDUCE pops any word.

    With two planes, SHIFT pushes on two stacks, and SWITCH exchanges them.
    """

    def __init__(self, *, bint two_planes=False):
        self.n_moves = 4 + two_planes

    cdef int32_t legal_to_read(self, const State* state) noexcept nogil:
        cdef bint may_switch = self.n_moves > SWITCH and state.t0 != NONE and not state.has_switched
        return 1 << SHIFT | legal_arcs(state) | (state.s0 != NONE) << REDUCE | may_switch << SWITCH

    cdef void read(self, State* state, int32_t move) noexcept nogil:
        state.has_switched = move == SWITCH
        if move == SHIFT:
            push(state)
            if self.n_moves > SWITCH:
                state.nodes[state.s0].below_other, state.t0 = state.t0, state.s0
        elif move == REDUCE:
            pop(state)
        elif move == SWITCH:
            exchange_stacks(state)
        else:
            link_focus_words(state, move)


cdef void exchange_stacks(State* state) noexcept nogil:
    """Features follow `below` for the active stack. Both stacks descend, so one merging walk meets each word once.

    In a long sentence each stack keeps only its top, or switches would take quadratic time, and a beam's record of
    them quadratic memory.
    """
    cdef int32_t active = state.s0, inactive = state.t0, word, n_active = 0, n_inactive = 0
    cdef int32_t deepest = <int32_t>KEPT_BY_SWITCH if state.n_words > LONGEST_ORDINARY else state.n_words
    cdef Node* node
    state.s0, state.t0, state.plane = inactive, active, 1 - state.plane
    while max(active, inactive) != NONE:
        word = max(active, inactive)
        node = edit(state.nodes, word, state.edited)
        n_active, n_inactive = n_active + (word == active), n_inactive + (word == inactive)
        if n_active == deepest:
            node.below = NONE
        if n_inactive == deepest:
            node.below_other = NONE
        active = node.below if word == active else active
        inactive = node.below_other if word == inactive else inactive
        node.below, node.below_other = node.below_other, node.below
