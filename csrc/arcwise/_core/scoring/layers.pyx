"""A network's layers with int8 weights. Values from -1 to 1 are bytes, with 128 for 0. Threads may share a layer."""

cimport cython
from libc.stdint cimport int8_t, int32_t, uint8_t
from libc.string cimport memcpy, memset
from libcpp.vector cimport vector

import numpy as np

from arcwise._core.scoring.weights import vector_paths

cdef extern from "scoring/bytes.h" nogil:
    enum:
        BLOCK
        PANEL
        MOST_ROWS

    ctypedef struct ByteLayer:
        int n_panels
        int n_fours[2]
        const int8_t* weights
        const int32_t* offsets
        const float* scales
        const float* bias

    ctypedef struct BytePath:
        void (*dense)(const ByteLayer*, const uint8_t**, int, const float*, float, float*) noexcept nogil
        void (*lstm_step)(const ByteLayer*, const uint8_t**, int, float*, uint8_t*) noexcept nogil
        float (*to_bytes)(const float*, int, uint8_t*) noexcept nogil

    const BytePath* byte_path(int number)

cdef enum:
    ZERO = 128
    CACHE_LINE = 64

LARGEST_WEIGHT = 64

cdef const BytePath* path


def use_vector_path(str name) -> None:
    global path
    path = byte_path(vector_paths().index(name))


use_vector_path(vector_paths().pop())


cdef object aligned_zeros(shape, dtype):
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start:start + size].view(dtype).reshape(shape)


cdef object padded(array, axis, multiple):
    widths = [(0, 0)] * array.ndim
    widths[axis] = 0, -array.shape[axis] % multiple
    return np.pad(array, widths) if widths[axis][1] else array


cdef object in_fours(rows):
    """Bytes whose rows can be read four at a time."""
    return np.ascontiguousarray(padded(rows, 1, 4))


cdef class Packed:
    cdef ByteLayer layer
    cdef tuple arrays
    cdef readonly int n_inputs

    cdef int pack(self, pieces, scales, bias) except -1:
        """`pieces` are the weights [input, output] of the two pieces of a row."""
        weights = padded(np.vstack([padded(piece, 0, 4) for piece in pieces]), 1, PANEL)
        if weights.dtype != np.int8 or weights.min() < -LARGEST_WEIGHT or weights.max() > LARGEST_WEIGHT:
            raise ValueError("a layer has impossible weights")
        if not (len(pieces[0]) and np.shape(scales) == np.shape(bias) == pieces[0].shape[1:]):
            raise ValueError("a layer's weights have the wrong size")
        packed = aligned_zeros((weights.shape[1] // PANEL, len(weights) // 4, PANEL, 4), np.int8)
        packed[:] = weights.reshape(len(weights) // 4, 4, len(packed), PANEL).transpose(2, 0, 3, 1)
        floats = [np.ascontiguousarray(padded(own, 0, PANEL), np.float32) for own in (scales * np.float32(1 / 127.0), bias)]
        self.arrays = packed, -ZERO * weights.sum(axis=0, dtype=np.int32), floats[0], floats[1]
        self.n_inputs, self.layer.n_panels = len(pieces[0]), len(packed)
        self.layer.n_fours = [(len(piece) + 3) // 4 for piece in pieces]
        self.layer.weights = <const int8_t*><size_t>packed.ctypes.data
        self.layer.offsets = <const int32_t*><size_t>self.arrays[1].ctypes.data
        self.layer.scales = <const float*><size_t>floats[0].ctypes.data
        self.layer.bias = <const float*><size_t>floats[1].ctypes.data
        return 0


@cython.final
cdef class Dense(Packed):
    """rows @ (weights * scales) + bias, and what is below zero times `slope`."""

    cdef readonly int n_outputs
    cdef float slope

    def __init__(self, weights, scales, bias, float slope=1):
        self.pack([weights, weights[:0]], scales, bias)
        self.n_outputs, self.slope = len(bias), slope

    def __call__(self, values):
        """Of bytes, or of floats, which each row's own range turns into bytes."""
        if values.shape[1] != self.n_inputs:
            raise ValueError("a layer does not fit its inputs")
        cdef bint are_floats = values.dtype != np.uint8
        cdef const float[:, :] floats = values if are_floats else None
        cdef const uint8_t[:, ::1] given = None if are_floats else in_fours(values)
        if are_floats and self.n_inputs > 1 and floats.strides[1] != 4:
            floats = np.ascontiguousarray(values)
        cdef Py_ssize_t n_rows = len(values), first = 0, row, n, step = 4 * self.layer.n_fours[0]
        result = np.empty((n_rows, self.layer.n_panels * PANEL), np.float32)
        cdef float[:, ::1] out = result
        cdef vector[uint8_t] room = vector[uint8_t](MOST_ROWS * step * are_floats)
        cdef const uint8_t* rows[2 * MOST_ROWS]
        cdef float sizes[MOST_ROWS]
        with nogil:
            while first < n_rows:
                n = min(n_rows - first, <Py_ssize_t>MOST_ROWS)
                for row in range(n):
                    if are_floats:
                        sizes[row] = path.to_bytes(&floats[first + row, 0], self.n_inputs, &room[row * step])
                        rows[2 * row] = &room[row * step]
                    else:
                        sizes[row], rows[2 * row] = 1, &given[first + row, 0]
                path.dense(&self.layer, rows, n, sizes, self.slope, &out[first, 0])
                first += n
        return result[:, :self.n_outputs]


@cython.final
cdef class Lstm(Packed):
    """One direction. `weights` are [input and then state, gate, unit]: the input, forget, cell and output gates."""

    cdef readonly int n_units
    cdef bint is_backward

    def __init__(self, weights, scales, bias, bint is_backward):
        self.n_units, self.is_backward = weights.shape[2], is_backward
        if not (len(weights) > self.n_units > 0 and weights.shape[1] == 4):
            raise ValueError("an LSTM's weights have the wrong size")

        def by_panel(values):
            gates = padded(values, 2, BLOCK)
            return gates.reshape(len(values), 4, -1, BLOCK).transpose(0, 2, 1, 3).reshape(len(values), -1)

        halves = np.array([[[0.5], [0.5], [1], [0.5]]], np.float32)
        pieces = np.split(by_panel(weights), [len(weights) - self.n_units])
        self.pack(pieces, by_panel(scales * halves)[0], by_panel(bias * halves)[0])

    def __call__(self, values, const int32_t[::1] starts not None, uint8_t[:, :] out not None):
        """Fills `out` with a row for each row of `values`. `starts` has each sentence's first row, then their number."""
        if values.shape != (len(out), self.n_inputs) or out.shape[1] != self.n_units or out.strides[1] != 1:
            raise ValueError("an LSTM does not fit its inputs")
        if not len(starts) or starts[0] != 0 or starts[len(starts) - 1] != len(out) or (np.diff(starts) <= 0).any():
            raise ValueError("the sentences do not fit the words")
        cdef const uint8_t[:, ::1] inputs = in_fours(values)
        cdef Py_ssize_t width = self.layer.n_panels * BLOCK, sentence = 0, lane, n_lanes = 0
        cdef vector[float] cells = vector[float](MOST_ROWS * width)
        cdef vector[uint8_t] old = vector[uint8_t](MOST_ROWS * width), new = old
        cdef const uint8_t* rows[2 * MOST_ROWS]
        cdef int32_t words[MOST_ROWS]
        cdef int32_t lasts[MOST_ROWS]
        with nogil:
            while n_lanes or sentence + 1 < starts.shape[0]:
                # Sentences run side by side, and a new one takes the place of each that ends.
                while n_lanes < MOST_ROWS and sentence + 1 < starts.shape[0]:
                    words[n_lanes], lasts[n_lanes] = starts[sentence], starts[sentence + 1] - 1
                    if self.is_backward:
                        words[n_lanes], lasts[n_lanes] = lasts[n_lanes], words[n_lanes]
                    memset(&cells[n_lanes * width], 0, width * sizeof(float))
                    memset(&old[n_lanes * width], ZERO, width)
                    n_lanes, sentence = n_lanes + 1, sentence + 1
                for lane in range(n_lanes):
                    rows[2 * lane], rows[2 * lane + 1] = &inputs[words[lane], 0], &old[lane * width]
                path.lstm_step(&self.layer, rows, n_lanes, cells.data(), new.data())
                old.swap(new)
                for lane in range(n_lanes - 1, -1, -1):
                    memcpy(&out[words[lane], 0], &old[lane * width], self.n_units)
                    if words[lane] != lasts[lane]:
                        words[lane] += -1 if self.is_backward else 1
                        continue
                    n_lanes -= 1
                    if lane < n_lanes:
                        words[lane], lasts[lane] = words[n_lanes], lasts[n_lanes]
                        memcpy(&cells[lane * width], &cells[n_lanes * width], width * sizeof(float))
                        memcpy(&old[lane * width], &old[n_lanes * width], width)
