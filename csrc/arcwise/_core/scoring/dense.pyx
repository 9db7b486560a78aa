"""Scorers that read a network's vectors instead of hashed weights, so that every decoder runs on either.

Each is bound to the vectors of one batch, which have a row for each token of `Words.table`, and serves one thread.
"""

cimport cython
from libc.stdint cimport int32_t, uint32_t
from libcpp.vector cimport vector

from arcwise._core.scoring.labeller cimport DEP_INPUT, HEAD_INPUT
from arcwise._core.scoring.program cimport LANES, Lanes, Program
from arcwise._core.scoring.weights cimport WIDE, Scorer
from arcwise._core.scoring.words cimport ROOT, Words

import numpy as np

from arcwise._core.scoring.weights import vector_paths

cdef extern from "scoring/dense.h" nogil:
    enum:
        BLOCK
        GROUP

    ctypedef struct Layers:
        int n_summed, width, n_products
        const int* product_widths
        int n_inputs, n_padded
        const float* weights

    ctypedef struct DensePath:
        void (*dots)(const float**, const float**, int, int, float*) noexcept nogil
        void (*feed_forward)(const Layers*, const float**, int, float*, int, float*) noexcept nogil

    const DensePath** DENSE_PATHS
    void prefetch_vector(const float* row, int size)
    void limit_scores(float* scores, int n)

cdef struct Slot:
    const float* first
    Py_ssize_t step  # from one row to the next
    uint32_t n_rows, width
    int32_t source  # the register that chooses the row
    bint is_address  # or a number, such as a distance or a label's hash

cdef const DensePath* path


def use_vector_path(str name) -> None:
    global path
    path = DENSE_PATHS[<int>vector_paths().index(name)]


use_vector_path(vector_paths().pop())


cdef Slot bind(Scorer scorer, int32_t source, const float[:, :] rows, Py_ssize_t width, Words words) except *:
    """With `words`, the rows are those of their tokens. The scorer's `weights` keep them alive."""
    if rows is None or (not len(rows) if words is None else len(rows) != len(words.table)):
        raise ValueError("a network's vectors do not fit the words")
    if not len(rows):  # an empty batch
        rows = np.zeros((1, rows.shape[1]), np.float32)
    if not 0 < width == rows.shape[1] or width > 1 and rows.strides[1] != 4 or rows.strides[0] % 4:
        raise ValueError("a network's vectors have the wrong size")
    if not 0 <= source < scorer.program.n_registers:
        raise ValueError("a slot reads a register that its program lacks")
    scorer.weights.append(rows)
    return Slot(&rows[0, 0], rows.strides[0] // 4, len(rows), width, source, words is not None)


cdef inline const float* row_of(const Slot* slot, Lanes lanes, int32_t lane) noexcept nogil:
    cdef uint32_t value = lanes.registers[slot.source * LANES + lane]
    cdef uint32_t row = min(lanes.origin[lane] + value, slot.n_rows - 1) if slot.is_address else value % slot.n_rows
    return slot.first + slot.step * <Py_ssize_t>row


@cython.final
cdef class ArcScorer(Scorer):
    """The dot product of the head's and the dependent's vectors, plus a bias for their signed distance.

    `by_distance` runs from the furthest head on the left to the furthest on the right; its middle is for the root.
    """

    cdef Slot heads, deps
    cdef int32_t size, reach
    cdef const float[::1] by_distance

    def __init__(self, Words words not None, heads, deps, const float[::1] by_distance not None):
        if len(by_distance) % 2 != 1:
            raise ValueError("a network needs as many distances to the left as to the right")
        self.program, self.n_outputs, self.stride, self.scale = Program([], []), 1, 1, 1
        self.weights, self.size = [], heads.shape[heads.ndim - 1]
        self.heads = bind(self, HEAD_INPUT, heads, self.size, words)
        self.deps = bind(self, DEP_INPUT, deps, self.size, words)
        self.by_distance, self.reach = by_distance, len(by_distance) // 2

    cdef const float* score(self, Lanes lanes, int32_t n_lanes) noexcept nogil:
        cdef const float* heads[LANES]
        cdef const float* deps[LANES]
        cdef int32_t lane, head, distance
        for lane in range(n_lanes):
            heads[lane], deps[lane] = row_of(&self.heads, lanes, lane), row_of(&self.deps, lanes, lane)
        path.dots(heads, deps, n_lanes, self.size, lanes.scores)
        for lane in range(n_lanes):
            head = lanes.registers[HEAD_INPUT * LANES + lane]
            distance = 0 if head == ROOT else head - lanes.registers[DEP_INPUT * LANES + lane]
            lanes.scores[lane] += self.by_distance[self.reach + min(max(distance, -self.reach), self.reach)]
        limit_scores(lanes.scores, n_lanes)
        return lanes.scores


@cython.final
cdef class SlotScorer(Scorer):
    """A network with one hidden layer over the words that `program` addresses.

    A slot is a register that holds an address, with a vector for each token. An embedding is a register that holds a
    number, with a table whose row it chooses, modulo their count. The hidden layer is the rectified sum of all these,
    followed by the elementwise product of each pair of slots in `products`.
    """

    cdef vector[Slot] slots
    cdef vector[int] product_widths
    cdef Layers layers
    cdef vector[const float*] rows
    cdef vector[float] hidden

    def __init__(self, Words words not None, Program program not None, slots, const float[:, :] weights not None,
                 const float[:] bias not None, *, products=(), embeddings=(), bint is_wide=False):
        cdef int32_t n = len(bias), width = slots[0][1].shape[1] if slots else 0
        self.program, self.n_outputs, self.scale, self.weights = program, n, 1, []
        self.stride = -(-n & -WIDE) if is_wide or n > 8 else 1 if n == 1 else 4 if n <= 4 else 8
        for source, rows in slots:
            self.slots.push_back(bind(self, source, rows, width, words))
        for source, rows in embeddings:
            self.slots.push_back(bind(self, source, rows, width, None))
        for first, second in products:
            self.product_widths.push_back(first[1].shape[1])
            for source, rows in first, second:
                self.slots.push_back(bind(self, source, rows, self.product_widths.back(), words))
        cdef int32_t n_inputs = width + sum(self.product_widths)
        if not n or not n_inputs or weights.shape[0] != n_inputs or weights.shape[1] != n:
            raise ValueError("a network's last layer has the wrong size")
        padded = np.zeros((n_inputs + 1, -(-n & -BLOCK)), np.float32)
        padded[:n_inputs, :n], padded[n_inputs, :n] = weights, bias
        self.weights.append(padded)
        self.layers = Layers(
            len(slots) + len(embeddings), width, len(products), self.product_widths.data(), n_inputs, padded.shape[1],
            <const float*><size_t>padded.ctypes.data,
        )
        self.rows.resize(LANES * self.slots.size())
        self.hidden.resize(GROUP * <size_t>n_inputs)

    cdef const float* score(self, Lanes lanes, int32_t n_lanes) noexcept nogil:
        cdef int32_t first = 0, n, lane
        cdef size_t slot, n_slots = self.slots.size()
        cdef const float* row
        cdef float* scores
        self.program.run(lanes, n_lanes)
        for lane in range(n_lanes):
            for slot in range(n_slots):
                self.rows[lane * n_slots + slot] = row = row_of(&self.slots[slot], lanes, lane)
                if self.slots[slot].is_address:
                    prefetch_vector(row, self.slots[slot].width)
        while first < n_lanes:
            n = min(n_lanes - first, <int32_t>GROUP)
            scores = lanes.scores + first * self.stride
            path.feed_forward(&self.layers, &self.rows[first * n_slots], n, self.hidden.data(), self.stride, scores)
            first += n
        return lanes.scores


@cython.final
cdef class FloatDense:
    """rows @ weights + bias, and what is below zero times `slope`. Unlike BLAS's, no row's bits depend on the others."""

    cdef readonly int n_inputs, n_outputs
    cdef float slope
    cdef const float[:, ::1] weights

    def __init__(self, const float[:, :] weights not None, const float[:] bias not None, float slope=1):
        self.n_inputs, self.n_outputs, self.slope = weights.shape[0], weights.shape[1], slope
        if not (self.n_inputs and 0 < self.n_outputs == len(bias)):
            raise ValueError("a layer's weights have the wrong size")
        self.weights = np.pad(np.vstack([weights, bias]), ((0, 0), (0, -self.n_outputs % <object>BLOCK)))

    def __call__(self, values):
        cdef const float[:, ::1] given = np.ascontiguousarray(values)
        if given.shape[1] != self.n_inputs:
            raise ValueError("a layer does not fit its inputs")
        cdef int width = self.weights.shape[1]
        result = np.empty((given.shape[0], width), np.float32)
        cdef float[:, ::1] out = result
        # To `feed_forward`, a row is its product with ones.
        cdef Layers layers = Layers(0, 0, 1, &self.n_inputs, self.n_inputs, width, &self.weights[0, 0])
        cdef vector[float] ones = vector[float](self.n_inputs, 1), hidden = vector[float](GROUP * self.n_inputs)
        cdef const float* rows[2 * GROUP]
        cdef Py_ssize_t first = 0, row, n
        with nogil:
            while first < given.shape[0]:
                n = min(given.shape[0] - first, <Py_ssize_t>GROUP)
                for row in range(n):
                    rows[2 * row], rows[2 * row + 1] = &given[first + row, 0], ones.data()
                path.feed_forward(&layers, rows, n, hidden.data(), width, &out[first, 0])
                first += n
        return (result if self.slope == 1 else np.maximum(result, self.slope * result))[:, :self.n_outputs]
