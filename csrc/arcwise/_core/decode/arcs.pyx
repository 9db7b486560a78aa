"""What every tree decoder takes and gives: scored candidate arcs in, heads out."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t

import numpy as np


cdef class Arcs:
    @classmethod
    def from_matrix(cls, const float[:, ::1] scores):
        """`scores[head, dep]`, with the root at 0; minus infinity forbids an arc."""
        cdef Arcs arcs = cls()
        cdef int32_t head, dep
        if scores.shape[0] != scores.shape[1]:
            raise ValueError("scores must be a square matrix")
        clear_arcs(arcs)
        for dep in range(1, scores.shape[0]):
            for head in range(scores.shape[0]):
                if head != dep and scores[head, dep] > -INFINITY:
                    arcs.items.push_back(Arc(head, dep, scores[head, dep]))
            close_word(arcs)
        return arcs


cdef class Decoder:
    cdef bint decode(self, Arcs arcs, bint single_root, int32_t* heads) except -1 nogil:
        """Writes word d's head to heads[d - 1], or returns false if the arcs hold no tree of the kind wanted."""
        return False

    def best_tree(self, Arcs arcs not None, *, bint single_root):
        """The heads of words 1 to n, or None."""
        cdef int32_t[::1] heads = np.zeros(arcs.n_words + 1, np.int32)
        cdef bint is_found = True
        if arcs.n_words:
            with nogil:
                is_found = self.decode(arcs, single_root, &heads[0])
        return np.asarray(heads[:arcs.n_words]) if is_found else None
