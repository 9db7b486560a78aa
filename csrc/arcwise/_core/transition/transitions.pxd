from libc.stdint cimport int32_t

from arcwise._core.trees.tree cimport Node

cdef enum:
    SHIFT = 0
    LEFT = 1  # an arc to the left one of the two focus words
    RIGHT = 2
    # The other moves depend on the system.
    SWAP = 3
    REDUCE = 3
    NO_ARC = 3
    SWITCH = 4
    MOST_MOVES = 8

cdef enum:
    LONGEST_ORDINARY = 200  # words; in a longer sentence, derivations and oracles give up some exactness for time

cdef enum Phase:
    READING
    UNSHIFTING  # arc-eager's buffer holds a word that came back from the stack
    CLOSING  # the input is read, and the words still without a head are being joined

cdef struct State:
    Node* nodes  # the stack and the buffer are chained through the nodes
    int32_t* edited  # see tree.edit; a move edits fewer than 2 * n_words + 8 nodes
    int32_t n_words
    int32_t s0  # the top of the stack
    int32_t b0  # the front of the buffer; the root comes last in it
    int32_t t0  # the top of a second stack
    int32_t n0  # the first word that was never shifted
    int32_t budget  # for the moves that could make parsing quadratic
    int32_t dep  # the word that the last move attached, or NONE
    int32_t plane  # which of two stacks is active
    Phase phase
    bint has_switched  # was the last move SWITCH?
    bint single_root


cdef inline void budget_for_gold(State* state) noexcept nogil:
    """Enough for any derivation of an ordinary sentence. Training leaves a longer one where its budget runs out."""
    state.budget = max(state.budget, <int32_t>LONGEST_ORDINARY * <int32_t>LONGEST_ORDINARY // 2)


cdef class System:
    cdef readonly int32_t n_moves

    cdef void start(self, State* state, Node* nodes, int32_t n_words, bint single_root) noexcept nogil
    cdef int32_t legal(self, const State* state) noexcept nogil
    cdef void apply(self, State* state, int32_t move) noexcept nogil
