"""A weighted sum of scorers whose tables and outputs need not match."""

from libc.stdint cimport int32_t
from libc.string cimport memcpy, memset
from libcpp.vector cimport vector

from arcwise._core.scoring.program cimport LANES, Lanes
from arcwise._core.scoring.weights cimport WIDE, Scorer


cdef class Mixture(Scorer):
    """Output k of member m adds to `outputs[m][k]`, with weight `shares[m]`."""

    cdef list members
    cdef vector[void*] scorers  # the same, for use without the GIL
    cdef vector[float] shares
    cdef vector[vector[int32_t]] outputs

    def __init__(self, members, shares, outputs, int32_t n_outputs):
        self.members, self.shares, self.outputs, self.n_outputs = list(members), shares, outputs, n_outputs
        for member, share, targets in zip(self.members, shares, outputs, strict=True):
            if not 0 <= share <= 1 or len(targets) > member.n_outputs or not 0 <= min(targets) <= max(targets) < n_outputs:
                raise ValueError("a mixture's members do not fit it")
            self.scorers.push_back(<void*><Scorer?>member)
        self.stride = max([member.stride for member in members] + [-(-n_outputs & -WIDE) if n_outputs > 8 else 0])
        if self.stride < n_outputs:
            raise ValueError("a mixture's members do not fit it")
        # Lanes are sized by these two, and the rows beyond the members' hold the sums.
        self.program = max([member.program for member in members], key=lambda program: program.n_registers)
        self.n_templates = max([member.n_templates for member in members]) + self.stride

    cdef const float* score(self, Lanes lanes, int32_t n_lanes) noexcept nogil:
        cdef float* sums = lanes.scores - self.stride * LANES
        cdef const float* scores
        cdef size_t member, k
        cdef int32_t lane
        memset(sums, 0, sizeof(float) * self.stride * n_lanes)
        for member in range(self.scorers.size()):
            scores = (<Scorer>self.scorers[member]).score(lanes, n_lanes)
            for lane in range(n_lanes):
                for k in range(self.outputs[member].size()):
                    sums[lane * self.stride + self.outputs[member][k]] += self.shares[member] * scores[k]
                scores += (<Scorer>self.scorers[member]).stride
        memcpy(lanes.scores, sums, sizeof(float) * self.stride * n_lanes)
        return lanes.scores
