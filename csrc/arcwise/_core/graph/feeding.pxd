# Feeds the parts of one sentence's trees through the lanes.

from libc.stdint cimport int32_t

from arcwise._core.decode.arcs cimport Arc
from arcwise._core.decode.factors cimport Part
from arcwise._core.scoring.program cimport LANES, Lanes, place
from arcwise._core.scoring.weights cimport Learner, Scorer

ctypedef fused Scored:
    Arc
    Part


cdef inline void focus(Lanes lanes, int32_t sentence) noexcept nogil:
    cdef int32_t lane
    for lane in range(LANES):
        place(lanes, lane, sentence)


cdef inline int32_t load_parts(Lanes lanes, Scored* parts, size_t n_parts) noexcept nogil:
    """Puts as many parts as fit in the lanes, and returns how many. The inputs are those of arcwise.features.scopes."""
    cdef int32_t n = min(n_parts, <size_t>LANES), lane
    cdef int32_t* inputs = lanes.registers
    for lane in range(n):
        inputs[lane], inputs[LANES + lane] = parts[lane].head, parts[lane].dep
        if Scored is Part:
            inputs[2 * LANES + lane], inputs[3 * LANES + lane] = parts[lane].sibling, parts[lane].other
            inputs[4 * LANES + lane] = parts[lane].detail
    return n


cdef inline void score_parts(Scorer scorer, Lanes lanes, Scored* parts, size_t n_parts) noexcept nogil:
    cdef int32_t n, lane
    cdef const float* scores
    while n_parts:
        n = load_parts(lanes, parts, n_parts)
        scores = scorer.score(lanes, n)
        for lane in range(n):
            parts[lane].score = scores[lane]
        parts += n
        n_parts -= n


cdef inline int learn_parts(Learner learner, Lanes lanes, Scored* parts, size_t n_parts, bint is_proposal) except -1 nogil:
    """Each part's score is its step; in a proposal (see Learner.propose), only its sign counts."""
    cdef int32_t n, lane
    while n_parts:
        n = load_parts(lanes, parts, n_parts)
        learner.find_rows(lanes, n)
        for lane in range(n):
            if is_proposal:
                learner.propose(lanes, lane, 0, parts[lane].score > 0)
            else:
                learner.add(lanes, lane, 0, parts[lane].score)
        parts += n
        n_parts -= n
    return 0
