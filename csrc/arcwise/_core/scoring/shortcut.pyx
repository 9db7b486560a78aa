"""Most choices are easy. A few templates make those, and leave the rest to the whole model (Strubell et al. 2015)."""

from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from arcwise._core.scoring.program cimport LANES, N_INPUTS, Lanes
from arcwise._core.scoring.random cimport exp_of_negative
from arcwise._core.scoring.weights cimport Learner, Scorer, best_output

import numpy as np

cdef float LEAST_ERROR = 0.002  # smaller ones are not worth an update


cdef inline float lead_of(float* scores, const float* penalties, int32_t n, int32_t output, int32_t* rival
                          ) noexcept nogil:
    """Over the best of the other outputs."""
    cdef float own = scores[output]
    scores[output] = -INFINITY
    rival[0] = best_output(scores, penalties, n)
    cdef float lead = own - (scores[rival[0]] + penalties[rival[0]])
    scores[output] = own
    return lead


cdef class Shortcut(Scorer):
    """Takes the choice of `quick` if that leads by more than `lead`, and else that of `fallback`, whose scores it has."""

    cdef Scorer quick
    cdef float lead

    def __init__(self, Scorer quick not None, Scorer fallback not None, float lead):
        if quick.n_outputs != fallback.n_outputs or quick.stride != fallback.stride or not lead >= 0:
            raise ValueError("a shortcut does not fit its model")
        if quick.program.n_columns > fallback.program.n_columns or fallback.fallback is not None:
            raise ValueError("a shortcut reads more than its model")
        self.quick, self.fallback, self.lead = quick, fallback, lead
        self.n_outputs, self.stride = fallback.n_outputs, fallback.stride
        # Lanes are sized by these two.
        self.program = max(fallback.program, quick.program, key=lambda program: program.n_registers)
        self.n_templates = max(quick.n_templates, fallback.n_templates)

    cdef const float* score(self, Lanes lanes, int32_t n_lanes) noexcept nogil:
        return self.fallback.score(lanes, n_lanes)

    cdef const float* choose(self, Lanes lanes, int32_t n_lanes, const float** penalties, int32_t* best) noexcept nogil:
        cdef int32_t unsure[LANES]
        cdef int32_t chosen[LANES]
        cdef const float* own_penalties[LANES]
        cdef int32_t n_unsure = 0, lane, place, register, rival
        self.quick.choose(lanes, n_lanes, penalties, best)
        for lane in range(n_lanes):
            unsure[n_unsure] = lane
            n_unsure += lead_of(
                lanes.scores + lane * self.stride, penalties[lane], self.stride, best[lane], &rival
            ) <= self.lead
        if not n_unsure:
            return NULL
        lanes.spare.nodes = lanes.nodes
        for place in range(n_unsure):
            lane = unsure[place]
            lanes.spare.origin[place], lanes.spare.length[place] = lanes.origin[lane], lanes.length[lane]
            lanes.spare.tree[place], own_penalties[place] = lanes.tree[lane], penalties[lane]
            for register in range(N_INPUTS):
                lanes.spare.registers[register * LANES + place] = lanes.registers[register * LANES + lane]
        self.fallback.choose(lanes.spare, n_unsure, own_penalties, chosen)
        for place in range(n_unsure):
            best[unsure[place]] = chosen[place]
        return NULL


cdef class Imitation(Shortcut):
    """Chooses as `fallback` does, and notes by how much `quick` favours that choice, or learns to. For one thread."""

    cdef Learner learner
    cdef float rate
    cdef vector[float] noted

    def __init__(self, Scorer quick not None, Scorer fallback not None, float rate=0):
        super().__init__(quick, fallback, INFINITY)
        self.learner, self.rate = quick if isinstance(quick, Learner) else None, rate

    @property
    def leads(self):
        """Below zero where `quick` would have chosen otherwise."""
        return np.array(self.noted, np.float32)

    cdef const float* choose(self, Lanes lanes, int32_t n_lanes, const float** penalties, int32_t* best) noexcept nogil:
        cdef int32_t lane, rival
        cdef float lead, lesser, error
        self.fallback.choose(lanes, n_lanes, penalties, best)
        lanes.salt += 0x9E3779B9u
        self.quick.score(lanes, n_lanes)
        for lane in range(n_lanes):
            lead = lead_of(lanes.scores + lane * self.stride, penalties[lane], self.stride, best[lane], &rival)
            if self.learner is None:
                self.noted.push_back(lead)
            elif lead < INFINITY:
                lesser = exp_of_negative(-fabs(lead))
                error = (lesser if lead > 0 else 1) / (1 + lesser)
                self.learner.clock += 1
                if error > LEAST_ERROR:
                    self.learner.add(lanes, lane, best[lane], self.rate * error)
                    self.learner.add(lanes, lane, rival, -self.rate * error)
        return NULL
