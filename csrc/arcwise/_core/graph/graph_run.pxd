from libc.stdint cimport int32_t
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from arcwise._core.decode.arcs cimport Arcs, Decoder
from arcwise._core.decode.assignment cimport Assignment
from arcwise._core.decode.factors cimport Factors
from arcwise._core.decode.kbest cimport KBest
from arcwise._core.decode.marginals cimport Marginals
from arcwise._core.graph.part_scoring cimport Scoring
from arcwise._core.scoring.words cimport Words


cdef class GraphRun:
    cdef Scoring scoring
    cdef Words words
    cdef Factors factors
    cdef readonly Decoder decoder
    cdef bint single_root, is_projective
    cdef Assignment assignment
    cdef Arcs approximation
    cdef KBest k_best, k_best_spanning
    cdef Marginals local, spanning, projective, beliefs
    cdef vector[int32_t] trees  # [tree, word]: the decoder's, then others
    cdef vector[pair[double, int32_t]] ranking  # minus a tree's score, and the tree

    cdef int decode(self, bint single_root) except -1 nogil
    cdef int approximate(self) except -1 nogil
    cdef int32_t rank_trees(self, int32_t k, bint single_root) except -1 nogil
    cdef const double* find_marginals(self, float temperature) except NULL nogil
