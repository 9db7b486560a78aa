"""Scores a value, such as `Case=Gen|Number=Sing`, by its items, so that rare values learn from those that share some."""

from libc.string cimport memcpy, memset

from arcwise._core.scoring.program cimport LANES
from arcwise._core.scoring.weights cimport WIDE, Learner

cpdef enum:
    MOST_ITEMS = 512


cdef class ItemSums(Scorer):
    """`groups` has, for each list of values, each value's outputs of `inner`. The outputs are places in a list."""

    def __init__(self, Scorer inner not None, groups):
        self.inner, self.program, self.n_templates = inner, inner.program, inner.n_templates
        self.n_outputs = self.stride = -(-max([len(values) for values in groups] + [inner.stride]) & -WIDE)
        self.first_values.push_back(0)
        self.first_items.push_back(0)
        for values in groups:
            for items in values:
                for item in items:
                    if not 0 <= item < inner.n_outputs:
                        raise ValueError("a value has an item without weights")
                    self.items.push_back(item)
                self.first_items.push_back(self.items.size())
            self.first_values.push_back(self.first_items.size() - 1)
        if not groups or inner.stride > MOST_ITEMS:
            raise ValueError("there are no values, or too many items")

    cdef int32_t group_of(self, Lanes lanes, int32_t lane) noexcept nogil:
        return min(<size_t>lanes.registers[GROUP_INPUT * LANES + lane], self.first_values.size() - 2)

    cdef const float* score(self, Lanes lanes, int32_t n_lanes) noexcept nogil:
        cdef float by_item[MOST_ITEMS]
        cdef float* scores
        cdef float total
        cdef const int32_t* firsts
        cdef int32_t lane, group, value, item
        self.inner.score(lanes, n_lanes)
        for lane in range(n_lanes - 1, -1, -1):  # in place, and a lane's sums may be wider than its items
            memcpy(by_item, lanes.scores + lane * self.inner.stride, self.inner.stride * sizeof(float))
            scores, group = lanes.scores + lane * self.stride, self.group_of(lanes, lane)
            for value in range(self.stride):
                scores[value] = -1e30
            firsts = &self.first_items[self.first_values[group]]
            for value in range(self.first_values[group + 1] - self.first_values[group]):
                total = 0
                for item in range(firsts[value], firsts[value + 1]):
                    total += by_item[self.items[item]]
                scores[value] = total
        return lanes.scores

    cdef void favour(self, Lanes lanes, int32_t lane, int32_t gold, int32_t rival) noexcept nogil:
        """Changes the weights of the items in which two values differ. `inner` must be a learner."""
        cdef int32_t steps[MOST_ITEMS]
        cdef int32_t group = self.group_of(lanes, lane), side, value, item
        memset(steps, 0, self.inner.stride * sizeof(int32_t))
        for side in range(2):
            value = self.first_values[group] + (rival if side else gold)
            if value < self.first_values[group + 1]:
                for item in range(self.first_items[value], self.first_items[value + 1]):
                    steps[self.items[item]] += 1 - 2 * side
        for item in range(self.inner.n_outputs):
            if steps[item]:
                (<Learner>self.inner).add(lanes, lane, item, steps[item])
