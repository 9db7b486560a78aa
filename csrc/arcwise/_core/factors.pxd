from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

from arcwise._core.arcs cimport Arcs

cpdef enum Kind:
    ARCS  # head, dep
    SIBLINGS  # head, sibling, dep: adjacent on the side `detail`; NONE stands before the first and after the last
    GRANDPARENTS  # other, head, dep
    GRAND_SIBLINGS  # other is the grandparent of two siblings
    TRI_SIBLINGS  # other is the sibling before two siblings
    CROSSINGS  # head, dep: counted once for each arc that crosses this one

cdef enum:
    N_KINDS = 6
    MOST_WORDS = 400  # a sentence beyond either limit is scored by its arcs alone
    MOST_SCORES = 2 << 20
    EDGE = 0  # the rank before a side's first dependent, and after its last

cdef struct Part:
    int32_t head, dep, sibling, other
    int32_t detail  # the side, 0 for left and 1 for right
    int32_t place  # where its score goes
    float score

cdef struct Side:  # of a word: side 2 * word is its left, and the next its right
    int32_t first_dep, size  # its candidates' arcs are deps[first_dep + rank], for ranks 1 to size - 1, inside out
    int32_t n_parents  # candidate heads of the word that its scores tell apart
    int64_t steps, triples  # where its tables start


cdef class Factors(Arcs):
    # Scores beyond single arcs. All but crossings belong to a side, as the steps of a head automaton (Koo et al. 2010).
    cdef int32_t kinds  # one bit for each Kind in use
    cdef vector[Side] sides  # the root's two are empty: its arcs have only their own scores
    cdef vector[int32_t] deps
    cdef vector[int32_t] ranks  # of each arc
    cdef vector[float] steps  # [sibling's rank, dependent's rank, parent]
    cdef vector[float] triples  # [sibling's rank, dependent's rank, earlier sibling's rank]
    cdef vector[float] crossings  # of each arc

    cdef bint lay_out(self, int32_t kinds) except -1 nogil
    cdef int32_t list_parts(self, int32_t kind, vector[Part]& room) except -1 nogil
    cdef void absorb(self, int32_t kind, const Part* parts, int32_t n_parts) noexcept nogil


cdef inline bint has(Factors factors, int32_t kind) noexcept nogil:
    return factors.kinds >> kind & 1


cdef inline bint has_parents(Factors factors) noexcept nogil:
    return factors.kinds & (1 << <int>GRANDPARENTS | 1 << <int>GRAND_SIBLINGS) != 0


cdef inline int32_t side_of(Factors factors, int32_t arc) noexcept nogil:
    return 2 * factors.items[arc].head + (factors.items[arc].dep > factors.items[arc].head)


cdef inline int32_t parent_of(Factors factors, int32_t arc) noexcept nogil:
    """The arc's index in the tables of its dependent's sides."""
    return arc - factors.first[factors.items[arc].dep] if has_parents(factors) else 0


cdef inline int64_t step_at(const Side* side, int32_t sibling, int32_t dep) noexcept nogil:
    return side.steps + (sibling * side.size + dep) * side.n_parents


cdef inline int64_t triple_at(const Side* side, int32_t sibling, int32_t dep) noexcept nogil:
    return side.triples + (sibling * side.size + dep) * side.size
