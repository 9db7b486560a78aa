"""Hashed weight rows: float and averaged while learning, int8 to parse. Nothing here knows about trees.

A feature's weights start at its hash and no key is stored, so rows may collide, and rows wider than a cache line
overlap. The size of a table therefore does not depend on the number of outputs.
"""

from libc.math cimport INFINITY, fabs
from libc.stdint cimport int8_t, int32_t, int64_t, uint32_t

from arcwise._core.scoring.program cimport LANES, use_path

import numpy as np

cdef extern from "scoring/vector.h" nogil:
    ctypedef struct VectorPath:
        const char* name
        int (*is_supported)() noexcept nogil
        void (*hash_rows)(const Hashing*, const uint32_t*, int, uint32_t, uint32_t, uint32_t*) noexcept nogil
        void (*sum_int8)(const int8_t*, const uint32_t*, int, int, int, float, float*) noexcept nogil
        void (*sum_float)(const float*, const uint32_t*, int, int, int, float, float*) noexcept nogil
        int (*best_index)(const float*, const float*, int) noexcept nogil

    const VectorPath** VECTOR_PATHS
    void prefetch "__builtin_prefetch"(const void*)
    void prefetch_rows(const void* table, size_t unit, const uint32_t* rows, int n_templates, int n_lanes)

cdef enum:
    SKETCH_SIZE = 1 << 16

cdef const VectorPath* path

HUGE_PAGE = 2 << 20
FEWEST_BITS, MOST_BITS = 10, 30


def vector_paths() -> list[str]:
    """The instruction sets that this CPU can score with, fastest last."""
    names = []
    while VECTOR_PATHS[len(names)] and VECTOR_PATHS[len(names)].is_supported():
        names.append(VECTOR_PATHS[len(names)].name.decode())
    return names


def use_vector_path(str name) -> None:
    global path
    cdef int number = vector_paths().index(name)
    path = VECTOR_PATHS[number]
    use_path(number)


use_vector_path(vector_paths().pop())


cdef int32_t best_output(const float* scores, const float* penalties, int32_t n) noexcept nogil:
    """`n` is a stride."""
    if n >= WIDE:
        return path.best_index(scores, penalties, n)
    cdef int32_t output, best = 0
    cdef float score, highest = -INFINITY
    for output in range(n):
        score = scores[output] + penalties[output]
        best = output if score > highest else best
        highest = max(score, highest)
    return best


def zeros_on_huge_pages(size, dtype):
    """NumPy asks Linux for huge pages for arrays of 4 MB or more; only whole, aligned ones are granted."""
    n_bytes = size * np.dtype(dtype).itemsize
    memory = np.empty(n_bytes + 2 * HUGE_PAGE, np.uint8)
    start = -memory.ctypes.data % HUGE_PAGE
    table = memory[start:start + n_bytes].view(dtype)
    table[:] = 0
    return table


cdef class Scorer:
    """Scores `n_outputs` alternatives for each lane.

    `templates` are (seed, atoms), an atom being (register, multiplier). Multiplier 0 marks a small number, which
    selects among neighbouring rows, so that a feature's variants share a cache line.
    """

    def __init__(self, Program program not None, templates, int n_outputs, weights, float scale):
        bits = len(weights).bit_length() - 1
        if weights.dtype != np.int8 or weights.shape != (1 << bits,) or not FEWEST_BITS <= bits <= MOST_BITS:
            raise ValueError("a weight table has the wrong size or type")
        if not 0 < scale < 1e12:
            raise ValueError("a weight table has an impossible scale")
        n_padded = lay_out(self, program, templates, n_outputs, bits)
        if self.stride > WIDE or not weights.flags.c_contiguous or weights.ctypes.data % WIDE:
            padded = zeros_on_huge_pages(n_padded, np.int8)
            padded[:len(weights)] = weights
            weights = padded[:len(weights)]
        self.weights, self.scale = weights, scale
        self.quantised = <const int8_t*><size_t>weights.ctypes.data

    cdef void find_rows(self, Lanes lanes, int32_t n_lanes) noexcept nogil:
        """Fills lanes.rows from the lanes' inputs."""
        self.program.run(lanes, n_lanes)
        path.hash_rows(&self.hashing, <const uint32_t*>lanes.registers, n_lanes, self.dropout, lanes.salt, lanes.rows)

    cdef const float* score(self, Lanes lanes, int32_t n_lanes) noexcept nogil:
        """The scores, `stride` apart, valid until the lanes are next used."""
        cdef int32_t line
        self.find_rows(lanes, n_lanes)
        if self.current:
            prefetch_rows(self.current, sizeof(float), lanes.rows, self.n_templates, n_lanes)
            path.sum_float(self.current, lanes.rows, self.n_templates, n_lanes, self.stride, 1, lanes.scores)
        else:
            for line in range((self.stride + WIDE - 1) // WIDE):
                prefetch_rows(self.quantised + line * WIDE, 1, lanes.rows, self.n_templates, n_lanes)
            path.sum_int8(self.quantised, lanes.rows, self.n_templates, n_lanes, self.stride, self.scale, lanes.scores)
        return lanes.scores

    cdef const float* choose(self, Lanes lanes, int32_t n_lanes, const float** penalties, int32_t* best) noexcept nogil:
        """Finds each lane's best output under its penalties. Returns what `score` does, or NULL if it did without."""
        cdef const float* scores = self.score(lanes, n_lanes)
        cdef int32_t lane
        for lane in range(n_lanes):
            best[lane] = best_output(scores + lane * self.stride, penalties[lane], self.stride)
        return scores


cdef lay_out(Scorer self, Program program, templates, int n_outputs, int bits):
    """Sets up hashing, and returns the table's size with the padding for overlapping rows and dropped features."""
    if n_outputs < 1:
        raise ValueError("nothing to score")
    self.program, self.n_templates, self.n_outputs = program, len(templates), n_outputs
    self.stride = 1 if n_outputs == 1 else 4 if n_outputs <= 4 else 8 if n_outputs <= 8 else -(-n_outputs & -WIDE)
    cdef int align = int(min(self.stride, <int>WIDE)).bit_length() - 1
    cdef int shift = 32 - bits + align
    for seed, atoms in templates:
        self.templates.push_back(Template(seed, len(atoms)))
        for register, multiplier in atoms:
            self.atoms.push_back(Atom(register, multiplier or 1u << shift))
    self.hashing = Hashing(
        self.templates.data(), self.atoms.data(), self.n_templates, shift, align, (1u << bits) + self.stride
    )
    return (1 << bits) + 2 * self.stride + WIDE


cdef class Learner(Scorer):
    """A scorer of 2 ** bits weights that can be updated, and drops each feature with probability `dropout`."""

    def __init__(self, Program program not None, templates, int n_outputs, int bits, double dropout):
        padded = zeros_on_huge_pages(lay_out(self, program, templates, n_outputs, bits), np.float32)
        self.weights = padded[:1 << bits]
        self.weighted_changes = zeros_on_huge_pages(len(padded), np.float32)
        self.current = <float*><size_t>padded.ctypes.data
        self.changes = <float*><size_t>self.weighted_changes.ctypes.data
        self.dropout = <uint32_t>(dropout * 0xFFFFFFFFu)
        self.scale = 1
        self.sketch.resize(SKETCH_SIZE)

    cdef void add(self, Lanes lanes, int32_t lane, int32_t output, float step) noexcept nogil:
        """Changes one output's weight for every feature of a lane whose rows were just found."""
        cdef float weighted = step * self.clock
        cdef int32_t template
        cdef uint32_t row
        for template in range(self.n_templates):
            row = lanes.rows[template * LANES + lane]
            if row != self.hashing.zero_row:
                self.current[row + output] += step
                self.changes[row + output] += weighted

    cdef int propose(self, Lanes lanes, int32_t lane, int32_t output, bint is_gold) except -1 nogil:
        """Like `add`, for an update whose step is known only when all its parts are: see `measure` and `commit`."""
        cdef int32_t template
        cdef int64_t row
        for template in range(self.n_templates):
            row = lanes.rows[template * LANES + lane]
            if row != self.hashing.zero_row:
                prefetch(self.current + row + output)
                prefetch(self.changes + row + output)
                self.pending.push_back((row + output) * 2 + (not is_gold))
        return 0

    cdef void measure(self, double* margin, double* squared_norm) noexcept nogil:
        """Adds the score and the squared length of the proposed difference of feature vectors, for MIRA."""
        cdef int64_t entry, count
        for entry in self.pending:
            self.sketch[(entry >> 1) % SKETCH_SIZE] += 1 - 2 * (entry & 1)
            margin[0] += (1 - 2 * (entry & 1)) * self.current[entry >> 1]
        for entry in self.pending:
            count, self.sketch[(entry >> 1) % SKETCH_SIZE] = self.sketch[(entry >> 1) % SKETCH_SIZE], 0
            squared_norm[0] += count * count

    cdef void commit(self, float step) noexcept nogil:
        cdef float change
        cdef int64_t entry
        for entry in self.pending:
            change = -step if entry & 1 else step
            self.current[entry >> 1] += change
            self.changes[entry >> 1] += change * self.clock
        self.pending.clear()

    def quantise(self):
        """The averaged weights as an int8 array, and the scale that restores them."""
        cdef size_t size = len(self.weights), i
        cdef float rate = 1.0 / max(self.clock, 1), largest = 0, inverse, value
        cdef const float* current = self.current
        cdef const float* changes = self.changes
        result = zeros_on_huge_pages(size, np.int8)
        cdef int8_t* out = <int8_t*><size_t>result.ctypes.data
        with nogil:
            for i in range(size):
                largest = max(largest, <float>fabs(current[i] - changes[i] * rate))
            inverse = 127 / largest if largest else 1
            for i in range(size):
                value = (current[i] - changes[i] * rate) * inverse
                out[i] = <int8_t>(<int32_t>(value + <float>128.5) - 128)
        return result, (1 - self.dropout / <double>0xFFFFFFFFu) / inverse
