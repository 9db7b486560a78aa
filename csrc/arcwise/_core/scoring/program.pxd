from libc.stdint cimport int32_t, uint8_t, uint32_t
from libcpp.vector cimport vector

from arcwise._core.trees.tree cimport Node
from arcwise._core.scoring.words cimport Words, length_of, origin_of

cdef enum:
    LANES = 32  # decisions that are scored together; vector.h has the same number
    N_INPUTS = 6  # the first registers, which the caller fills with addresses

cdef struct Instruction:
    int32_t operation, a, b, c
    int32_t outs[4]  # where its results start among the registers; only the FOUR_ operations have several


cdef class Lanes:
    # A thread's workspace for up to LANES decisions, each in any sentence of `words`.
    cdef Words words
    cdef const Node* nodes  # the memory that holds every lane's tree
    cdef int32_t origin[LANES]
    cdef int32_t length[LANES]
    cdef int32_t tree[LANES]  # where in `nodes` the lane's root is
    cdef int32_t* registers  # [register, lane]
    cdef uint32_t* rows  # [template, lane]: where each feature's weights start
    cdef float* scores  # [lane, output]
    cdef uint32_t salt  # chooses the features that a learner drops
    cdef object memory
    cdef Lanes spare  # for the decisions that a shortcut leaves


cdef class Program:
    cdef vector[Instruction] instructions
    cdef vector[int32_t] tables
    cdef readonly int32_t n_registers, n_columns

    cdef void run(self, Lanes lanes, int32_t n_lanes) noexcept nogil


cdef void use_path(int number) noexcept


cdef inline void place(Lanes lanes, int32_t lane, int32_t sentence) noexcept nogil:
    lanes.origin[lane] = origin_of(lanes.words, sentence)
    lanes.length[lane] = length_of(lanes.words, sentence)


cdef inline void set_input(Lanes lanes, int32_t lane, int32_t register, int32_t word) noexcept nogil:
    lanes.registers[register * LANES + lane] = word
