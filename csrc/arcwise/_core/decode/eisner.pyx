"""Eisner's (1996) O(n³) algorithm for the best projective tree."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from arcwise._core.decode.arcs cimport Arc, Arcs, Decoder
from arcwise._core.scoring.words cimport NONE, ROOT


@cython.final
cdef class Eisner(Decoder):
    """Sentences longer than `longest` words are decoded in pieces, each hanging from the last word of the one before."""

    def __init__(self, int32_t longest=2 ** 15):
        self.longest = max(longest, 1)

    cdef bint decode(self, Arcs arcs, bint single_root, int32_t* heads) except -1 nogil:
        cdef int32_t offset = 0, word, n
        while offset < arcs.n_words:
            n = min(self.longest, arcs.n_words - offset)
            if not self.decode_piece(arcs, offset, n, single_root and not offset, heads + offset):
                return False
            for word in range(offset, offset + n):
                heads[word] += offset
            offset += n
        return True

    cdef bint decode_piece(self, Arcs arcs, int32_t offset, int32_t n, bint single_root, int32_t* heads) except -1 nogil:
        cdef int32_t size = n + 1, i, left, right, width, root = NONE
        cdef float score, best = -INFINITY
        cdef Arc arc
        self.size = size
        self.arc.assign(size * size, -INFINITY)
        self.incomplete.assign(size * size, -INFINITY)
        self.complete.assign(size * size, 0)
        self.incomplete_split.resize(size * size)
        self.complete_split.resize(size * size)
        for i in range(arcs.first[offset + 1], arcs.first[offset + size]):
            arc = arcs.items[i]
            if offset <= arc.head <= offset + n:
                self.arc[(arc.head - offset) * size + arc.dep - offset] = arc.score
        for width in range(1, size):
            for left in range(single_root, size - width):
                right = left + width
                if self.arc[left * size + right] > -INFINITY or self.arc[right * size + left] > -INFINITY:
                    self.link(left, right)
                self.close(left, right, 1)
                self.close(right, left, -1)
        if not single_root:
            if self.complete[n] == -INFINITY:
                return False
            self.read_complete(ROOT, n, heads)
            return True
        for i in range(1, size):
            score = self.arc[i] + self.complete[i * size + 1] + self.complete[i * size + n]
            if score > best:
                root, best = i, score
        if root == NONE:
            return False
        heads[root - 1] = ROOT
        self.read_complete(root, 1, heads)
        self.read_complete(root, n, heads)
        return True

    cdef inline void link(self, int32_t left, int32_t right) noexcept nogil:
        """Joins two complete halves that face each other, under an arc in either direction."""
        cdef int32_t size = self.size, split, best_split = left
        cdef float score, best = -INFINITY
        for split in range(left, right):
            score = self.complete[left * size + split] + self.complete[right * size + split + 1]
            if score > best:
                best, best_split = score, split
        self.incomplete[left * size + right] = best + self.arc[left * size + right]
        self.incomplete[right * size + left] = best + self.arc[right * size + left]
        self.incomplete_split[left * size + right] = best_split

    cdef inline void close(self, int32_t head, int32_t end, int32_t step) noexcept nogil:
        """Extends the arc to the head's outermost dependent with that dependent's outer half."""
        cdef int32_t size = self.size, dep = head, best_dep = end
        cdef float score, best = -INFINITY
        while dep != end:
            dep += step
            score = self.incomplete[head * size + dep] + self.complete[dep * size + end]
            if score > best:
                best, best_dep = score, dep
        self.complete[head * size + end], self.complete_split[head * size + end] = best, best_dep

    cdef void read_complete(self, int32_t head, int32_t end, int32_t* heads) noexcept nogil:
        cdef int32_t dep, left, right, split
        if head != end:
            dep = self.complete_split[head * self.size + end]
            heads[dep - 1] = head
            left, right = min(head, dep), max(head, dep)
            split = self.incomplete_split[left * self.size + right]
            self.read_complete(left, split, heads)
            self.read_complete(right, split + 1, heads)
            self.read_complete(dep, end, heads)
