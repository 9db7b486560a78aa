from libc.stdint cimport int32_t

from arcwise._core.transition.transitions cimport State

cdef struct GoldWord:  # word i is gold[i], and gold[NONE] exists
    int32_t head
    int32_t first_dep, next_dep  # the dependents, left to right
    int32_t order  # the word's place when the tree is laid out projectively
    int32_t least_later_order  # among the words to its right
    int32_t n_pending  # dependents that can still be attached
    bint is_pending  # can its own arc still be made?
    bint is_stacked
    bint is_local  # can its arc be made before anything is swapped?
    int32_t component  # the highest word that local arcs lead up to
    int32_t planes  # one bit for each plane that may hold its arc


cdef class Oracle:
    cdef int32_t longest_dynamic  # in a longer sentence, it guides only from states that have lost no gold arc

    cdef void start(self, GoldWord* gold, const int32_t* heads, int32_t n_words) noexcept nogil
    cdef int32_t best_moves(self, GoldWord* gold, State* state, int32_t legal) noexcept nogil
    cdef int32_t static_move(self, GoldWord* gold, State* state, int32_t legal) noexcept nogil
    cdef void follow(self, GoldWord* gold, const State* state, int32_t move) noexcept nogil


cdef int32_t cheapest(const int32_t* costs, int32_t legal) noexcept nogil
