from libc.stdint cimport int8_t, int32_t, int64_t, uint32_t
from libcpp.vector cimport vector

from arcwise._core.scoring.program cimport Lanes, Program

cdef extern from "scoring/vector.h" nogil:
    ctypedef struct Atom:
        uint32_t reg, multiplier

    ctypedef struct Template:
        uint32_t seed, n_atoms

    ctypedef struct Hashing:
        const Template* templates
        const Atom* atoms
        int n_templates, shift, align
        uint32_t zero_row

    enum:
        WIDE


cdef class Scorer:
    cdef readonly Program program
    cdef readonly int32_t n_templates, n_outputs
    cdef readonly int32_t stride  # between two lanes' scores
    cdef readonly object weights
    cdef readonly float scale
    cdef readonly Scorer fallback  # of a shortcut
    cdef vector[Template] templates
    cdef vector[Atom] atoms
    cdef Hashing hashing
    cdef const int8_t* quantised
    cdef float* current  # instead of `quantised`, while learning
    cdef uint32_t dropout

    cdef void find_rows(self, Lanes lanes, int32_t n_lanes) noexcept nogil
    cdef const float* score(self, Lanes lanes, int32_t n_lanes) noexcept nogil
    cdef const float* choose(self, Lanes lanes, int32_t n_lanes, const float** penalties, int32_t* best) noexcept nogil


cdef class Learner(Scorer):
    cdef readonly object weighted_changes
    cdef float* changes  # each change times the clock, from which the average follows (Daumé 2006)
    cdef public int64_t clock
    cdef vector[int64_t] pending  # a structured update: position * 2, plus 1 to lower the weight
    cdef vector[int32_t] sketch  # its counts, folded small; collisions are rare, and cancel on average

    cdef void add(self, Lanes lanes, int32_t lane, int32_t output, float step) noexcept nogil
    cdef int propose(self, Lanes lanes, int32_t lane, int32_t output, bint is_gold) except -1 nogil
    cdef void measure(self, double* margin, double* squared_norm) noexcept nogil
    cdef void commit(self, float step) noexcept nogil


cdef int32_t best_output(const float* scores, const float* penalties, int32_t n) noexcept nogil
