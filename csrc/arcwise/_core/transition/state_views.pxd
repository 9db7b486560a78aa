# Shows parser states to features. The input registers are those of arcwise.features.scopes.

from libc.stdint cimport int32_t

from arcwise._core.scoring.labeller cimport DEP_INPUT, HEAD_INPUT
from arcwise._core.scoring.program cimport Lanes, place, set_input
from arcwise._core.transition.transitions cimport State


cdef inline void show_state(Lanes lanes, int32_t lane, int32_t sentence, const State* state) noexcept nogil:
    place(lanes, lane, sentence)
    lanes.tree[lane] = state.nodes - lanes.nodes
    set_input(lanes, lane, 2, state.s0)
    set_input(lanes, lane, 3, state.b0)
    set_input(lanes, lane, 4, state.t0)
    set_input(lanes, lane, 5, state.n0)


cdef inline void show_arc(Lanes lanes, int32_t lane, int32_t sentence, const State* state) noexcept nogil:
    """The arc that the last move made, and the state after it."""
    show_state(lanes, lane, sentence, state)
    set_input(lanes, lane, HEAD_INPUT, state.nodes[state.dep].head)
    set_input(lanes, lane, DEP_INPUT, state.dep)
