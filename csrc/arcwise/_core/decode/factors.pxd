from libc.stdint cimport int32_t, int64_t, uint32_t
from libcpp.vector cimport vector

from arcwise._core.decode.arcs cimport Arcs

cpdef enum Kind:
    ARCS  # head, dep
    SIBLINGS  # head, sibling, dep: adjacent on the side `detail`; NONE stands before the first and after the last
    GRANDPARENTS  # other, head, dep
    GRAND_SIBLINGS  # other is the grandparent of two siblings
    TRI_SIBLINGS  # other is the sibling before two siblings
    CROSSINGS  # head, dep: counted once for each arc that crosses this one
    ALL_SIBLINGS  # head, sibling, dep: any two dependents, in their order
    ADJACENT_HEADS  # head, dep, and as other the head of the next word
    VALENCIES  # head, and as detail its number of dependents, up to MOST_DEPS
    SEQUENCES  # head, and as detail the hash of all its dependents' tags; too many to list, so scored on demand

cdef enum:
    N_KINDS = 10
    MOST_DEPS = 6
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

cdef struct Pair:  # of arcs
    int32_t a, b
    float score

cdef struct Link:  # a pair, as one of its arcs sees it
    int32_t arc
    float score


cdef class Sequences:
    cdef vector[uint32_t] tags  # of each word

    cdef float score(self, int32_t head, uint32_t sequence) noexcept nogil


cdef class Factors(Arcs):
    # Scores beyond single arcs. Those up to tri-siblings are steps of a side's head automaton (Koo et al. 2010).
    cdef int32_t kinds  # one bit for each Kind in use
    cdef vector[Side] sides  # the root's two are empty: its arcs have only their own scores
    cdef vector[int32_t] deps
    cdef vector[int32_t] ranks  # of each arc
    cdef vector[float] steps  # [sibling's rank, dependent's rank, parent]
    cdef vector[float] triples  # [sibling's rank, dependent's rank, earlier sibling's rank]
    cdef vector[float] crossings  # of each arc
    cdef vector[Pair] pairs  # all siblings, and adjacent heads
    cdef vector[Link] links  # arc a's are links[first_link[a]:first_link[a + 1]]
    cdef vector[int32_t] first_link
    cdef vector[float] valencies  # [word, number of dependents]
    cdef Sequences sequences

    cdef int list_pairs(self, int32_t kind) except -1 nogil
    cdef int link_pairs(self) except -1 nogil
    cdef int all_pairs(self, vector[Pair]& pairs) except -1 nogil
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


cdef inline int32_t dep_in_order(Factors factors, int32_t head, int32_t i) noexcept nogil:
    """The arc to the head's i-th candidate dependent from the left; there are n_deps(factors, head)."""
    cdef const Side* left = &factors.sides[2 * head]
    if i < left.size - 1:
        return factors.deps[left.first_dep + left.size - 1 - i]
    return factors.deps[left[1].first_dep + i - left.size + 2]


cdef inline int32_t n_deps(Factors factors, int32_t head) noexcept nogil:
    return factors.sides[2 * head].size + factors.sides[2 * head + 1].size - 2


cdef inline uint32_t extended(uint32_t sequence, uint32_t tag, bint is_right) noexcept nogil:
    """A sequence starts at 0, and takes the dependents from left to right."""
    return sequence * 1000003u + 2 * tag + is_right
