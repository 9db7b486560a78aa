from libc.stdint cimport int32_t
from libcpp.vector cimport vector

cdef struct Arc:
    int32_t head, dep
    float score


cdef class Arcs:
    # The candidate arcs of one sentence. An arc is forbidden by leaving it out, and forced by leaving out its rivals.
    cdef readonly int32_t n_words
    cdef vector[Arc] items  # by dependent, then by head
    cdef vector[int32_t] first  # word d's candidates are items[first[d]:first[d + 1]]


cdef inline int clear_arcs(Arcs arcs) except -1 nogil:
    arcs.n_words = 0
    arcs.items.clear()
    arcs.first.assign(2, 0)
    return 0


cdef inline int close_word(Arcs arcs) except -1 nogil:
    """Ends the candidates of word n_words + 1."""
    arcs.n_words += 1
    arcs.first.push_back(arcs.items.size())
    return 0


cdef inline int32_t find_arc(Arcs arcs, int32_t head, int32_t dep) noexcept nogil:
    """The arc's index, or -1 if it is no candidate."""
    cdef int32_t arc
    for arc in range(arcs.first[dep], arcs.first[dep + 1]):
        if arcs.items[arc].head == head:
            return arc
    return -1


cdef inline bint cross(int32_t head, int32_t dep, int32_t other_head, int32_t other_dep) noexcept nogil:
    cdef int32_t a = min(head, dep), b = max(head, dep), c = min(other_head, other_dep), d = max(other_head, other_dep)
    return ((a < c) & (c < b) & (b < d)) | ((c < a) & (a < d) & (d < b))


cdef class Decoder:
    # Finds the best tree among candidate arcs. It owns its scratch memory, so each thread needs its own.
    cdef readonly int32_t n_proved  # sentences whose tree an approximate decoder proved to be the best

    cdef bint decode(self, Arcs arcs, bint single_root, int32_t* heads) except -1 nogil
