"""The probability of each arc, when a tree's is proportional to the exponential of its score."""

from libc.math cimport INFINITY, exp, log
from libc.stdint cimport int32_t

from arcwise._core.decode.arcs cimport Arc
from arcwise._core.scoring.words cimport ROOT

import numpy as np

cdef double LOWEST_SCORE = -200  # relative to the word's best, which keeps products within a double's range
cdef double ROOT_PENALTY = -300  # paid once by a tree with one root, and too dear to pay twice


cdef class Marginals:
    """The base class lets each word choose its head alone, in linear time."""

    def of(self, Arcs arcs not None, *, bint single_root):
        """The matrix [head, dep] of probabilities. The arcs must hold a tree."""
        cdef size_t i
        cdef double[:, ::1] matrix = np.zeros((arcs.n_words + 1, arcs.n_words + 1))
        with nogil:
            self.compute(arcs, single_root)
            for i in range(arcs.items.size()):
                matrix[arcs.items[i].head, arcs.items[i].dep] = self.result[i]
        return np.asarray(matrix)

    def last(self):
        """The latest result, for each arc."""
        return np.array(self.result)

    cdef double compute(self, Arcs arcs, bint single_root) except? -1 nogil:
        """Fills `result`, and returns the logarithm of the sum over trees."""
        cdef int32_t word, arc
        cdef double best, total, log_total = 0
        self.result.resize(arcs.items.size())
        for word in range(1, arcs.n_words + 1):
            best, total = -INFINITY, 0
            for arc in range(arcs.first[word], arcs.first[word + 1]):
                best = max(best, arcs.items[arc].score)
            for arc in range(arcs.first[word], arcs.first[word + 1]):
                self.result[arc] = exp(max(arcs.items[arc].score - best, LOWEST_SCORE))
                total += self.result[arc]
            for arc in range(arcs.first[word], arcs.first[word + 1]):
                self.result[arc] /= total
            log_total += best + log(total)
        return log_total


cdef class MatrixTree(Marginals):
    """All spanning trees, by the Matrix-Tree theorem, in O(n³).

    The Laplacian is eliminated with each pivot as a sum of weights (Grassmann, Taksar and Heyman 1985). With no
    subtraction it stays accurate for peaked scores, where inverting fails. The marginals are the gradient of that.
    """

    cdef vector[double] weights, gradients  # [head, dep]
    cdef vector[double] pivots

    cdef double compute(self, Arcs arcs, bint single_root) except? -1 nogil:
        cdef double log_total = Marginals.compute(self, arcs, single_root) - ROOT_PENALTY * single_root
        cdef int32_t size = arcs.n_words + 1, word, head, dep
        cdef double share, through, via_word, root_weight = exp(ROOT_PENALTY * single_root)
        cdef size_t i
        self.weights.assign(size * size, 0)
        self.gradients.assign(size * size, 0)
        self.pivots.assign(size, 0)
        cdef double* weights = self.weights.data()
        cdef double* gradients = self.gradients.data()
        for i in range(arcs.items.size()):
            if arcs.items[i].head == ROOT:
                self.result[i] *= root_weight
            weights[arcs.items[i].head * size + arcs.items[i].dep] = self.result[i]
        for word in range(size - 1, 0, -1):  # paths through the word become arcs between the earlier ones
            for head in range(word):
                self.pivots[word] += weights[head * size + word]
            self.pivots[word] = max(self.pivots[word], 1e-300)
            log_total += log(self.pivots[word])
            for head in range(word):
                share = weights[head * size + word] / self.pivots[word]
                if share:
                    for dep in range(1, word):
                        weights[head * size + dep] += share * weights[word * size + dep]
        for word in range(1, size):
            via_word = 0
            for head in range(word):
                share, through = weights[head * size + word] / self.pivots[word], 0
                if share:
                    for dep in range(1, word):
                        through += gradients[head * size + dep] * weights[word * size + dep]
                        gradients[word * size + dep] += gradients[head * size + dep] * share
                gradients[head * size + word] = through
                via_word += through * share
            for head in range(word):
                gradients[head * size + word] = (gradients[head * size + word] + 1 - via_word) / self.pivots[word]
        for i in range(arcs.items.size()):
            share = self.result[i] * gradients[arcs.items[i].head * size + arcs.items[i].dep]
            self.result[i] = min(max(share, 0.0), 1.0)
        return log_total


cdef struct Item:
    double inside  # a logarithm
    double marginal


cdef class InsideOutside(Marginals):
    """Projective trees, by Eisner's recurrences in O(n³). Returns minus infinity if there is none."""

    cdef vector[Item] arc, incomplete, complete  # [head, other end]

    cdef double compute(self, Arcs arcs, bint single_root) except? -1 nogil:
        cdef int32_t n = arcs.n_words, size = n + 1, width, left
        cdef size_t i
        self.arc.assign(size * size, Item(-INFINITY, 0))
        self.incomplete.assign(size * size, Item(-INFINITY, 0))
        self.complete.assign(size * size, Item(0, 0))
        for i in range(arcs.items.size()):
            self.arc[arcs.items[i].head * size + arcs.items[i].dep].inside = arcs.items[i].score
        for width in range(1, size):
            for left in range(size - width):
                self.visit(left, left + width, size, single_root, False)
        self.complete[n].marginal = self.complete[n].inside > -INFINITY
        for width in range(n, 0, -1):
            for left in range(size - width):
                self.visit(left, left + width, size, single_root, True)
        self.result.resize(arcs.items.size())
        for i in range(arcs.items.size()):
            self.result[i] = self.incomplete[arcs.items[i].head * size + arcs.items[i].dep].marginal
        return self.complete[n].inside

    cdef inline void visit(self, int32_t left, int32_t right, int32_t size, bint single_root, bint is_outside) noexcept nogil:
        """Sums a span's four items or, in the reverse order, shares their marginals among their parts."""
        cdef int32_t turn, step, head, end, width = right - left
        cdef Item* complete = self.complete.data()
        for turn in range(4):
            step = 3 - turn if is_outside else turn
            head, end = (left, right) if step % 2 else (right, left)
            if step < 2:
                combine(
                    &self.incomplete[head * size + end], self.arc[head * size + end].inside,
                    complete + left * size + left, complete + right * size + left + 1, 1,
                    1 if single_root and left == ROOT else width, is_outside,
                )
            else:
                combine(
                    complete + head * size + end, 0, &self.incomplete[head * size + left + step % 2],
                    complete + (left + step % 2) * size + end, size, width, is_outside,
                )


cdef inline void combine(Item* item, double score, Item* firsts, Item* seconds, int32_t stride, int32_t n,
                         bint is_outside) noexcept nogil:
    """The item is `score` plus any pair of firsts[i] and seconds[i * stride]."""
    cdef double best = -INFINITY, total = 0, share
    cdef int32_t i
    if score == -INFINITY or is_outside and not item.marginal:
        return
    if not is_outside:
        for i in range(n):
            best = max(best, firsts[i].inside + seconds[i * stride].inside)
    for i in range(n):
        share = firsts[i].inside + seconds[i * stride].inside
        if share > -INFINITY and is_outside:
            share = item.marginal * exp(share + score - item.inside)
            firsts[i].marginal += share
            seconds[i * stride].marginal += share
        elif share > -INFINITY:
            total += exp(share - best)
    if not is_outside:
        item.inside = score + best + log(total) if total else -INFINITY
