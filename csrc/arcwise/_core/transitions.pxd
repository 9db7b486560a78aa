from libc.stdint cimport int32_t

from arcwise._core.tree cimport Node

cdef enum:  # every system has these moves; its others follow
    SHIFT = 0
    LEFT = 1
    RIGHT = 2
    SWAP = 3
    MOST_MOVES = 8

cdef struct State:
    Node* nodes  # the stack and the buffer are chained through the nodes
    int32_t* edited  # see tree.edit
    int32_t n_words
    int32_t s0  # the top of the stack
    int32_t b0  # the front of the buffer; the root comes last in it
    int32_t budget  # for the moves that could make parsing quadratic
    int32_t dep  # the word that the last move attached, or NONE
    bint single_root


cdef class System:
    cdef readonly int32_t n_moves

    cdef void start(self, State* state, Node* nodes, int32_t n_words, bint single_root) noexcept nogil
    cdef int32_t legal(self, const State* state) noexcept nogil
    cdef void apply(self, State* state, int32_t move) noexcept nogil
