"""Transition systems: which moves are legal, and what they do. They know no scores."""

from libc.stdint cimport int32_t

from arcwise._core.tree cimport attach, clear_tree, edit
from arcwise._core.words cimport NONE, ROOT


cdef inline void push(State* state) noexcept nogil:
    cdef int32_t word = state.b0
    edit(state.nodes, word, state.edited).below = state.s0
    state.s0, state.b0 = word, state.nodes[word].after


cdef inline int32_t pop(State* state) noexcept nogil:
    cdef int32_t word = state.s0
    state.s0 = state.nodes[word].below
    return word


cdef inline void add_arc(State* state, int32_t head, int32_t dep) noexcept nogil:
    attach(state.nodes, head, dep, state.edited)
    state.dep = dep


cdef class System:
    cdef void start(self, State* state, Node* nodes, int32_t n_words, bint single_root) noexcept nogil:
        cdef int32_t word
        clear_tree(nodes, n_words)
        for word in range(1, n_words):
            nodes[word].after = word + 1
        nodes[n_words].after = ROOT
        state[0] = State(nodes, NULL, n_words, NONE, 1, 10 * n_words + 2000, NONE, single_root)

    cdef int32_t legal(self, const State* state) noexcept nogil:
        """One bit for each legal move; none when the tree is complete."""
        return 0

    cdef void apply(self, State* state, int32_t move) noexcept nogil:
        pass


cdef class ArcHybridSwap(System):
    """Kuhlmann et al. (2011), with the swap of de Lhoneux et al. (2017), which puts s0 behind b0."""

    def __cinit__(self):
        self.n_moves = 4

    cdef int32_t legal(self, const State* state) noexcept nogil:
        cdef bint has_s0 = state.s0 != NONE, has_s1 = state.nodes[state.s0].below != NONE, has_b0 = state.b0 != ROOT
        return (
            has_b0 << SHIFT
            | (has_s0 & (has_b0 | (not has_s1) | (not state.single_root))) << LEFT
            | has_s1 << RIGHT
            | (has_s0 & (state.s0 < state.b0) & (state.budget > 0)) << SWAP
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
