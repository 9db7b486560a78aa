# Viterbi search in one side's head automaton, one candidate dependent at a time.
#
# `values` has the shape of Factors.steps. For each parent, [sibling, dep] is the best score of the dependents up to
# and including these two, [dep, dep] the best of those, and [dep, EDGE] that of ending the side after dep.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from arcwise._core.decode.factors cimport EDGE, TRI_SIBLINGS, Factors, Side, has, step_at, triple_at


cdef inline void take_step(Factors factors, const Side* side, float* values, int32_t sibling, int32_t dep,
                           float bonus) noexcept nogil:
    cdef float* out = values + step_at(side, sibling, dep)
    cdef const float* steps = factors.steps.data() + step_at(side, sibling, dep)
    cdef const float* before = values + step_at(side, sibling, sibling)
    cdef int32_t parent, earlier
    cdef float triple
    if sibling == EDGE:
        for parent in range(side.n_parents):
            out[parent] = steps[parent] + bonus
        return
    if has(factors, TRI_SIBLINGS):
        for parent in range(side.n_parents):
            out[parent] = -INFINITY
        for earlier in range(sibling):
            before = values + step_at(side, earlier, sibling)
            triple = factors.triples[triple_at(side, sibling, dep) + earlier]
            for parent in range(side.n_parents):
                out[parent] = max(out[parent], before[parent] + triple)
        before = out
    for parent in range(side.n_parents):
        out[parent] = before[parent] + steps[parent] + bonus


cdef inline void reach(Factors factors, const Side* side, float* values, int32_t dep, const float* bonuses) noexcept nogil:
    """Extends the search to the dependent of this rank, which scores bonuses[s] more after the sibling of rank s."""
    cdef float* best = values + step_at(side, dep, dep)
    cdef const float* reached
    cdef int32_t sibling, parent
    for sibling in range(dep):
        take_step(factors, side, values, sibling, dep, bonuses[sibling])
        reached = values + step_at(side, sibling, dep)
        for parent in range(side.n_parents):
            best[parent] = max(best[parent], reached[parent]) if sibling else reached[parent]
    take_step(factors, side, values, dep, EDGE, 0)


cdef inline int32_t sibling_before(Factors factors, const Side* side, const float* values, int32_t parent,
                                   int32_t sibling, int32_t dep) noexcept nogil:
    """The rank that precedes `sibling` and `dep` on the best path through them."""
    cdef int32_t earlier, best = EDGE
    cdef float score, highest = -INFINITY
    for earlier in range(sibling):
        score = values[step_at(side, earlier, sibling) + parent]
        if has(factors, TRI_SIBLINGS):
            score += factors.triples[triple_at(side, sibling, dep) + earlier]
        if score > highest:
            best, highest = earlier, score
    return best
