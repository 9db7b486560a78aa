from libc.stdint cimport int32_t, uint32_t
from libcpp.vector cimport vector

from arcwise._core.scoring.item_sums cimport ItemSums
from arcwise._core.scoring.program cimport Lanes
from arcwise._core.trees.tree cimport Node
from arcwise._core.scoring.weights cimport Learner, Scorer

cdef enum:  # input registers, as in arcwise.features.scopes
    HEAD_INPUT = 0
    DEP_INPUT = 1


cdef class Labeller:
    cdef readonly Scorer scorer
    cdef Learner learner  # the scorer again, while it learns
    cdef ItemSums sums  # the scorer again, if it is of this kind; then the learner is its inner one
    cdef float margin
    cdef vector[uint32_t] hashes
    cdef vector[char] is_unique  # of each label: may a word have only one dependent with it?
    cdef vector[float] penalties  # [is the head the root?, label]: minus infinity where the label is not allowed

    cdef void label(self, Lanes lanes, int32_t n_lanes, Node* nodes, const int32_t* gold,
                    const float** limits=*, bint keeps_scores=*) noexcept nogil
    cdef inline bint repeats(self, const Node* tree, int32_t dep, int32_t label) noexcept nogil
    cdef int32_t best_within(self, float* scores, const float* limit) noexcept nogil
    cdef void learn(self, Lanes lanes, int32_t lane, const float* penalties, int32_t gold) noexcept nogil
