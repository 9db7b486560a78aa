from libc.stdint cimport int32_t, uint32_t
from libcpp.vector cimport vector

from arcwise._core.decode.factors cimport Factors, Part, Sequences
from arcwise._core.scoring.program cimport Lanes
from arcwise._core.graph.pruner cimport Pruner
from arcwise._core.scoring.words cimport Words, origin_of


cdef inline uint32_t tag_of(Words words, int32_t sentence, int32_t word) noexcept nogil:
    """UPOS is the third column."""
    return words.cells[<size_t>(origin_of(words, sentence) + word) * words.n_columns + 2]


cdef class Scoring:
    # Where a graph parser's scores come from. It has scratch memory, so each thread needs its own.
    cdef Words words
    cdef Pruner pruner
    cdef Sequences sequences

    cdef int fill(self, int32_t sentence, const int32_t* wanted, const int32_t* forced, Factors factors) except -1 nogil


cdef class LinearScoring(Scoring):
    cdef list scorers  # of each Kind, or None
    cdef vector[void*] by_kind  # the same, for use without the GIL
    cdef int32_t kinds
    cdef Lanes lanes
    cdef vector[Part] parts
