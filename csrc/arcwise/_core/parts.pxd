# Scores parts of one sentence's trees. A part is `n_inputs` addresses and then a float, as in `Arc`.

from libc.stdint cimport int32_t

from arcwise._core.program cimport LANES, Lanes, place, set_input
from arcwise._core.weights cimport Learner, Scorer


cdef inline void focus(Lanes lanes, int32_t sentence) noexcept nogil:
    cdef int32_t lane
    for lane in range(LANES):
        place(lanes, lane, sentence)


cdef inline int32_t load_parts(Lanes lanes, const void* parts, size_t first, size_t n_parts,
                               int32_t n_inputs) noexcept nogil:
    """Puts as many parts as fit in the lanes, from `first` on, and returns how many."""
    cdef int32_t n = min(n_parts - first, <size_t>LANES), lane, i
    cdef const int32_t* fields = <const int32_t*>parts + first * (n_inputs + 1)
    for i in range(n_inputs):
        for lane in range(n):
            set_input(lanes, lane, i, fields[lane * (n_inputs + 1) + i])
    return n


cdef inline void score_parts(Scorer scorer, Lanes lanes, void* parts, size_t n_parts, int32_t n_inputs) noexcept nogil:
    cdef size_t first = 0
    cdef int32_t n, lane
    cdef const float* scores
    while first < n_parts:
        n = load_parts(lanes, parts, first, n_parts, n_inputs)
        scores = scorer.score(lanes, n)
        for lane in range(n):
            (<float*>parts)[(first + lane) * (n_inputs + 1) + n_inputs] = scores[lane]
        first += n


cdef inline int learn_parts(Learner learner, Lanes lanes, const void* parts, size_t n_parts, int32_t n_inputs,
                            bint is_proposal) except -1 nogil:
    """Each part's float is its step; in a proposal (see Learner.propose), only its sign counts."""
    cdef size_t first = 0
    cdef int32_t n, lane
    cdef float step
    while first < n_parts:
        n = load_parts(lanes, parts, first, n_parts, n_inputs)
        learner.find_rows(lanes, n)
        for lane in range(n):
            step = (<const float*>parts)[(first + lane) * (n_inputs + 1) + n_inputs]
            if is_proposal:
                learner.propose(lanes, lane, 0, step > 0)
            else:
                learner.add(lanes, lane, 0, step)
        first += n
    return 0
