"""The exact best projective tree under siblings, grandparents, grand-siblings and tri-siblings, in any combination.

These are the dynamic programs of McDonald and Pereira (2006), Carreras (2007) and Koo and Collins (2010) in one form.
A half of a subtree is indexed by the arc into its head, so only candidate grandparents cost anything. A head's
dependents on one side are a path through its automaton, and each step also scores the box between two siblings.
With k candidates a word, the time is O(n²k² + nk⁴).
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from arcwise._core.decode.arcs cimport Arcs
from arcwise._core.decode.automata cimport reach, sibling_before, take_step
from arcwise._core.decode.factors cimport EDGE, parent_of, step_at
from arcwise._core.scoring.words cimport NONE, ROOT

cdef enum:
    GROUP = 8  # parents are handled this many at a time, with slots to spare, so that the loops are vectors


@cython.final
cdef class HigherOrderEisner(Decoder):
    """Takes `Factors` with at least one kind of part."""

    cdef bint decode(self, Arcs arcs, bint single_root, int32_t* heads) except -1 nogil:
        self.start(<Factors>arcs)
        cdef int32_t width, head
        for width in range(1, arcs.n_words):
            for head in range(1, arcs.n_words - width + 1):
                self.extend(<Factors>arcs, head, head + width)
                self.extend(<Factors>arcs, head + width, head)
        return self.read_roots(<Factors>arcs, single_root, heads)

    cdef int start(self, Factors factors) except -1 nogil:
        """Lays out the chart, and fills in the halves that have no dependents."""
        cdef int32_t n = factors.n_words, word, arc, index, parent
        cdef const Side* side
        self.n_slots = 0
        self.slots.resize(factors.items.size())
        self.progress.resize(2 * n + 2)
        for word in range(1, n + 1):
            for arc in range(factors.first[word], factors.first[word + 1]):
                self.slots[arc] = self.n_slots + parent_of(factors, arc)
            self.progress[2 * word] = self.progress[2 * word + 1] = Progress(self.n_slots, 0)
            self.n_slots += (factors.sides[2 * word].n_parents + GROUP - 1) & -GROUP
        self.halves.assign((n + 2) * self.n_slots, -INFINITY)
        self.values.resize(factors.steps.size() + GROUP)
        self.bonuses.resize(n + 1)
        for index in range(2, 2 * n + 2):
            side = &factors.sides[index]
            take_step(factors, side, self.values.data(), EDGE, EDGE, 0)
            for parent in range(side.n_parents):
                self.halves[(index + 1) // 2 * self.n_slots + self.progress[index].slot + parent] = (
                    self.values[side.steps + parent]
                )
        return 0

    cdef inline float half(self, int32_t arc, int32_t end, bint is_right) noexcept nogil:
        """The score of one side of the arc's dependent, if its subtree ends at `end` there."""
        return self.halves[(end + is_right) * self.n_slots + self.slots[arc]]

    cdef inline float box(self, Factors factors, int32_t left_arc, int32_t right_arc, int32_t* split) noexcept nogil:
        """The best halves that two adjacent siblings turn to each other; `split` ends the left one."""
        cdef int32_t end
        cdef float score, best = -INFINITY
        for end in range(factors.items[left_arc].dep, factors.items[right_arc].dep):
            score = self.half(left_arc, end, True) + self.half(right_arc, end + 1, False)
            if score > best:
                best, split[0] = score, end
        return best

    cdef inline void extend(self, Factors factors, int32_t head, int32_t end) noexcept nogil:
        cdef bint is_right = end > head
        cdef const Side* side = &factors.sides[2 * head + is_right]
        cdef const int32_t* deps = &factors.deps[side.first_dep]
        cdef Progress* progress = &self.progress[2 * head + is_right]
        cdef int32_t rank = progress.n_reached + 1, sibling, arc, parent = 0, split, i
        cdef float* out = self.halves.data() + (end + is_right) * self.n_slots + progress.slot
        cdef float best[GROUP]
        cdef const float* endings
        cdef float outer
        if rank < side.size and factors.items[deps[rank]].dep == end:
            arc = deps[rank]
            self.bonuses[EDGE] = factors.items[arc].score + self.half(arc, head - 1 + 2 * is_right, not is_right)
            for sibling in range(1, rank):
                self.bonuses[sibling] = factors.items[arc].score + (
                    self.box(factors, deps[sibling], arc, &split) if is_right
                    else self.box(factors, arc, deps[sibling], &split)
                )
            reach(factors, side, self.values.data(), rank, self.bonuses.data())
            progress.n_reached = rank
        while progress.n_reached and parent < side.n_parents:
            for i in range(GROUP):
                best[i] = -INFINITY
            for rank in range(1, progress.n_reached + 1):
                outer, endings = self.half(deps[rank], end, is_right), &self.values[step_at(side, rank, EDGE) + parent]
                for i in range(GROUP):
                    best[i] = max(best[i], endings[i] + outer)
            for i in range(GROUP):
                out[parent + i] = best[i]
            parent += GROUP

    cdef void read_half(self, Factors factors, int32_t arc, int32_t end, int32_t* heads) noexcept nogil:
        cdef int32_t head = factors.items[arc].dep, parent = parent_of(factors, arc)
        heads[head - 1] = factors.items[arc].head
        if end == head:
            return
        cdef bint is_right = end > head
        cdef const Side* side = &factors.sides[2 * head + is_right]
        cdef const int32_t* deps = &factors.deps[side.first_dep]
        cdef int32_t rank, dep = EDGE, following = EDGE, sibling, split = 0
        cdef float score, best = -INFINITY
        for rank in range(1, side.size):
            if (factors.items[deps[rank]].dep - end) * (end - head) <= 0:
                score = self.values[step_at(side, rank, EDGE) + parent] + self.half(deps[rank], end, is_right)
                if score > best:
                    dep, best = rank, score
        while dep != EDGE:  # inward, with `end` as the outer end of dep's subtree
            self.read_half(factors, deps[dep], end, heads)
            sibling = sibling_before(factors, side, self.values.data(), parent, dep, following)
            if sibling == EDGE:
                split = head - 1 + is_right
            elif is_right:
                self.box(factors, deps[sibling], deps[dep], &split)
            else:
                self.box(factors, deps[dep], deps[sibling], &split)
            self.read_half(factors, deps[dep], split + is_right, heads)
            dep, following, end = sibling, dep, split + (not is_right)

    cdef bint read_roots(self, Factors factors, bint single_root, int32_t* heads) except -1 nogil:
        """Covers the sentence with whole subtrees that hang from the root."""
        cdef int32_t n = factors.n_words, word, arc, start, end, best_start
        cdef vector[float] covered = vector[float](n + 1, -INFINITY)  # the words up to this one
        cdef vector[int32_t] last_arcs = vector[int32_t](n + 1), starts = vector[int32_t](n + 1)
        cdef float score, before
        covered[0] = 0
        for word in range(1, n + 1):
            arc = factors.first[word]
            if arc == factors.first[word + 1] or factors.items[arc].head != ROOT:
                continue
            before, best_start = -INFINITY, 1
            for start in range(1, 2 if single_root else word + 1):
                score = covered[start - 1] + self.half(arc, start, False)
                if score > before:
                    before, best_start = score, start
            for end in range(n if single_root else word, n + 1):
                score = before + factors.items[arc].score + self.half(arc, end, True)
                if score > covered[end]:
                    covered[end], last_arcs[end], starts[end] = score, arc, best_start
        if covered[n] == -INFINITY:
            return False
        while n:
            self.read_half(factors, last_arcs[n], n, heads)
            self.read_half(factors, last_arcs[n], starts[n], heads)
            n = starts[n] - 1
        return True
