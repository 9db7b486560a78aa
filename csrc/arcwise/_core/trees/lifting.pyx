"""Lifts crossing arcs, and lowers them again by their marks (Nivre and Nilsson 2005).

Within a sentence, words count from 1 and 0 is the root. A word's marks are three integers: its plain label, its origin
(the label of the head that it was lifted from, or an `Origin`) and whether another word was lifted over its arc.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport abs
from libcpp.vector cimport vector

import numpy as np

cpdef enum Origin:
    UNMOVED = -1
    UNNAMED = -2  # lifted, from a head whose label is not recorded
    COVERED = -3  # a dependent of the root, moved onto the arc that covers it

cpdef enum Covering:
    NONE, IGNORE, LEFT, RIGHT, HEAD

cdef enum:
    NOBODY = -1
    SHORTEST_FIRST_LIMIT = 256  # words; that order takes cubic time at worst, and deepest first takes linear time

cdef struct Marks:
    int32_t label
    int32_t origin
    int32_t is_on_path


@cython.final
cdef class Tree:
    """One sentence at a time, in memory that is reused."""

    cdef int32_t n
    cdef vector[int32_t] head, first_child, next_sibling
    cdef vector[int32_t] preorder, rank, size, depth  # as of the last `index`
    cdef vector[int32_t] pending

    cdef int read(self, const int32_t* heads, int32_t n) except -1 nogil:
        cdef int32_t word
        self.n = n
        self.head.assign(n + 1, 0)
        for word in range(1, n + 1):
            if not 0 <= heads[word - 1] <= n:
                raise ValueError("a head lies outside its sentence")
            self.head[word] = heads[word - 1]
        return self.index()

    cdef int index(self) except -1 nogil:
        cdef int32_t word, child, i
        self.first_child.assign(self.n + 1, <int32_t>NOBODY)
        self.next_sibling.resize(self.n + 1)
        self.rank.resize(self.n + 1)
        self.size.assign(self.n + 1, 1)
        self.depth.assign(self.n + 1, 0)
        for word in range(1, self.n + 1):
            self.link(word, self.head[word])
        self.preorder.clear()
        self.pending.assign(1, 0)
        while not self.pending.empty():
            word = self.pending.back()
            self.pending.pop_back()
            self.rank[word] = self.preorder.size()
            self.preorder.push_back(word)
            child = self.first_child[word]
            while child != NOBODY:
                self.depth[child] = self.depth[word] + 1
                self.pending.push_back(child)
                child = self.next_sibling[child]
        if <int32_t>self.preorder.size() != self.n + 1:
            raise ValueError("the heads form a cycle")
        for i in range(self.n, 0, -1):
            self.size[self.head[self.preorder[i]]] += self.size[self.preorder[i]]
        return 0

    cdef inline void link(self, int32_t word, int32_t head) noexcept nogil:
        self.head[word] = head
        self.next_sibling[word] = self.first_child[head]
        self.first_child[head] = word

    cdef void move(self, int32_t word, int32_t head) noexcept nogil:
        cdef int32_t* slot = &self.first_child[self.head[word]]
        while slot[0] != word:
            slot = &self.next_sibling[slot[0]]
        slot[0] = self.next_sibling[word]
        self.link(word, head)

    cdef inline bint dominates(self, int32_t word, int32_t other) noexcept nogil:
        return 0 <= self.rank[other] - self.rank[word] < self.size[word]


@cython.final
cdef class Lifter:
    cdef Tree tree
    cdef vector[int32_t] original  # heads, with covered roots attached
    cdef vector[int32_t] left, right  # the ends of a span of each word
    cdef vector[int32_t] owner, highest
    cdef vector[uint8_t] is_covered, is_on_path

    def __cinit__(self):
        self.tree = Tree()

    cdef int attach_covered_roots(self, Covering covering) except -1 nogil:
        """Moves each root whose whole subtree lies under an arc between words to an end of the shortest such arc."""
        cdef int32_t n = self.tree.n, i, word, head, root, start, end, shortest
        self.reset_spans()
        for i in range(n, 0, -1):
            word = self.tree.preorder[i]
            head = self.original[word]
            self.left[head] = min(self.left[head], self.left[word])
            self.right[head] = max(self.right[head], self.right[word])
        for root in range(1, n + 1):
            if self.original[root]:
                continue
            shortest = n
            for word in range(1, n + 1):
                head = self.original[word]
                start, end = min(head, word), max(head, word)
                if head and start < self.left[root] and self.right[root] < end and end - start < shortest:
                    shortest = end - start
                    self.tree.head[root] = start if covering == LEFT else end if covering == RIGHT else head
                    self.is_covered[root] = True
        self.original = self.tree.head
        return self.tree.index()

    cdef int reset_spans(self) except -1 nogil:
        cdef int32_t word
        self.left.resize(self.tree.n + 1)
        for word in range(self.tree.n + 1):
            self.left[word] = word
        self.right = self.left
        return 0

    cdef void find_run(self, int32_t word) noexcept nogil:
        """The unbroken run of descendants around a word. Its arcs are projective if they end inside."""
        self.left[word] = self.right[word] = word
        while self.left[word] > 1 and self.tree.dominates(word, self.left[word] - 1):
            self.left[word] -= 1
        while self.right[word] < self.tree.n and self.tree.dominates(word, self.right[word] + 1):
            self.right[word] += 1

    cdef int lift_shortest_first(self) except -1 nogil:
        """One step at a time. As in MaltParser, an arc keeps the rank of its original length."""
        cdef int32_t word, head, chosen, shortest
        self.reset_spans()
        for word in range(self.tree.n + 1):
            self.find_run(word)
        while True:
            chosen, shortest = NOBODY, self.tree.n + 1
            for word in range(1, self.tree.n + 1):
                head = self.tree.head[word]
                if not self.left[head] <= word <= self.right[head] and abs(word - self.original[word]) < shortest:
                    chosen, shortest = word, abs(word - self.original[word])
            if chosen == NOBODY:
                return 0
            head = self.tree.head[chosen]
            self.is_on_path[head] |= not self.is_covered[chosen]
            self.tree.head[chosen] = self.tree.head[head]
            self.tree.index()
            self.find_run(head)  # no other word has lost descendants

    cdef int lift_deepest_first(self) except -1 nogil:
        """Bottom up, each word takes the finished subtrees of its descendants that adjoin its own; the rest rise."""
        cdef int32_t n = self.tree.n, i, word, other
        self.reset_spans()
        self.owner = self.left  # of the finished subtree that starts or ends at each position
        for i in range(n, -1, -1):
            word = self.tree.preorder[i]
            while self.left[word] > 1 and self.tree.dominates(word, self.left[word] - 1):
                other = self.owner[self.left[word] - 1]
                self.tree.head[other], self.left[word] = word, self.left[other]
            while self.right[word] < n and self.tree.dominates(word, self.right[word] + 1):
                other = self.owner[self.right[word] + 1]
                self.tree.head[other], self.right[word] = word, self.right[other]
            self.owner[self.left[word]] = self.owner[self.right[word]] = word
        self.highest.assign(n + 1, n)  # the least depth to which any descendant has risen
        for i in range(n, 0, -1):
            word = self.tree.preorder[i]
            self.is_on_path[word] = self.highest[word] < self.tree.depth[word]
            if not self.is_covered[word]:
                self.highest[word] = min(self.highest[word], self.tree.depth[self.tree.head[word]])
            self.highest[self.original[word]] = min(self.highest[self.original[word]], self.highest[word])
        return 0

    cdef int lift(self, const int32_t* labels, int32_t n, Covering covering, bint is_deepest_first, int32_t* heads,
                  Marks* marks) except -1 nogil:
        cdef int32_t word, head
        self.tree.read(heads, n)
        self.original = self.tree.head
        self.is_covered.assign(n + 1, 0)
        self.is_on_path.assign(n + 1, 0)
        if covering != NONE:
            self.attach_covered_roots(covering)
        if is_deepest_first or n > SHORTEST_FIRST_LIMIT:
            self.lift_deepest_first()
        else:
            self.lift_shortest_first()
        for word in range(1, n + 1):
            head = 0 if self.is_covered[word] and covering == IGNORE else self.tree.head[word]
            if head == heads[word - 1]:
                marks[word - 1] = Marks(labels[word - 1], UNMOVED, self.is_on_path[word])
            elif self.is_covered[word]:
                marks[word - 1] = Marks(labels[word - 1], COVERED, False)
            else:
                marks[word - 1] = Marks(labels[word - 1], labels[heads[word - 1] - 1], self.is_on_path[word])
            heads[word - 1] = head
        return 0


cdef int check_shapes(const int32_t[::1] heads, const int32_t[::1] labels, const int32_t[::1] starts) except -1:
    if heads.shape[0] != labels.shape[0] or starts.shape[0] == 0:
        raise ValueError("heads, labels and sentence starts do not match")
    if starts[0] != 0 or starts[starts.shape[0] - 1] != heads.shape[0] or (np.diff(starts) <= 0).any():
        raise ValueError("the sentence starts do not divide the words")
    return 0


def lift_arcs(heads, const int32_t[::1] labels, const int32_t[::1] starts, Covering covering, *, bint is_deepest_first):
    """(heads int32[n_words], marks int32[n_words, 3]) of the lifted trees."""
    new_heads, new_marks = np.array(heads, np.int32), np.empty((len(heads), 3), np.int32)
    cdef int32_t[::1] lifted = new_heads
    cdef int32_t[:, ::1] marks = new_marks
    cdef Lifter lifter = Lifter()
    cdef Py_ssize_t sentence, first
    check_shapes(lifted, labels, starts)
    with nogil:
        for sentence in range(starts.shape[0] - 1):
            first = starts[sentence]
            lifter.lift(
                &labels[first], starts[sentence + 1] - first, covering, is_deepest_first, &lifted[first],
                <Marks*>&marks[first, 0],
            )
    return new_heads, new_marks


@cython.final
cdef class Lowerer:
    cdef Tree tree
    cdef vector[Marks] marks  # of each word
    cdef vector[int32_t] queue

    def __cinit__(self):
        self.tree = Tree()

    cdef int32_t find_head(self, int32_t word, bint follows_path) except -2 nogil:
        """Searches level by level below a word's head, outside the word's own subtree, for the nearest match.

        On a marked path, a match at its end beats any other.
        """
        cdef int32_t wanted = self.marks[word].origin, best = NOBODY, second_best = NOBODY, node, child
        cdef size_t at = 0, level_end, n_queued
        cdef bint has_second_best
        self.queue.assign(1, self.tree.head[word])
        while at < self.queue.size() and best == NOBODY:
            level_end, has_second_best = self.queue.size(), second_best != NOBODY
            while at < level_end:
                node, n_queued = self.queue[at], self.queue.size()
                child = self.tree.first_child[node]
                while child != NOBODY:
                    if child != word and (not follows_path or self.marks[child].is_on_path):
                        self.queue.push_back(child)
                    child = self.tree.next_sibling[child]
                if at and (wanted == UNNAMED or wanted == self.marks[node].label):
                    if not follows_path or self.queue.size() == n_queued:
                        best = nearer(word, best, node)
                    elif not has_second_best:
                        second_best = nearer(word, second_best, node)
                at += 1
        return second_best if best == NOBODY else best

    cdef int lower_all(self, bint follows_path) except -1 nogil:
        """Top down, and twice, because a word's head may come within reach only when another word is lowered."""
        cdef int32_t _attempt, i, word, head, origin
        for _attempt in range(2):
            for i in range(1, self.tree.n + 1):
                word = self.tree.preorder[i]
                origin = self.marks[word].origin
                if origin >= 0 or origin == UNNAMED and follows_path:
                    head = self.find_head(word, follows_path)
                    if head != NOBODY:
                        self.tree.move(word, head)
                        self.marks[word].origin = UNMOVED
        return 0

    cdef int lower(self, const Marks* meanings, const int32_t* labels, int32_t n, bint single_root, int32_t* heads
                   ) except -1 nogil:
        cdef int32_t word
        cdef bint has_path = False
        self.tree.read(heads, n)
        self.marks.resize(n + 1)
        for word in range(1, n + 1):
            self.marks[word] = meanings[labels[word - 1]]
            has_path |= self.marks[word].is_on_path
            if self.marks[word].origin == COVERED and not single_root:
                self.tree.move(word, 0)
        if has_path:
            self.lower_all(True)
        self.lower_all(False)
        for word in range(1, n + 1):
            heads[word - 1] = self.tree.head[word]
        return 0


cdef inline int32_t nearer(int32_t word, int32_t best, int32_t other) noexcept nogil:
    if best == NOBODY or abs(other - word) < abs(best - word):
        return other
    return max(best, other) if abs(other - word) == abs(best - word) else best


cdef void join_roots(const int32_t* labels, const int64_t* n_on_root, int32_t n, int32_t* heads) noexcept nogil:
    """Keeps the root whose label is most usual there, and gives it the others."""
    cdef int32_t i, root = NOBODY
    for i in range(n):
        if heads[i] == 0 and (root == NOBODY or n_on_root[labels[i]] > n_on_root[labels[root]]):
            root = i
    for i in range(n):
        if heads[i] == 0 and i != root:
            heads[i] = root + 1


def lower_arcs(heads, const int32_t[::1] labels, const int32_t[::1] starts, const int32_t[:, ::1] meanings,
               const int64_t[:, ::1] counts, *, bint single_root):
    """(heads, plain labels), both int32[n_words].

    meanings: [n_marked_labels, 3], the marks that each label stands for.
    counts: [2, n_plain_labels], how often each was seen on arcs from the root and from words.
    """
    new_heads, new_labels = np.array(heads, np.int32), np.empty(len(heads), np.int32)
    cdef int32_t[::1] lowered = new_heads, plain = new_labels
    cdef int32_t usual[2]
    cdef int32_t first, stop, word, n_roots, side
    cdef Py_ssize_t sentence
    cdef bint has_moved
    cdef Lowerer lowerer = Lowerer()
    check_shapes(lowered, labels, starts)
    if labels.shape[0] == 0:
        return new_heads, new_labels
    if meanings.shape[1] != 3 or counts.shape[0] != 2:
        raise ValueError("the tables of labels have the wrong shape")
    if np.min(labels) < 0 or np.max(labels) >= meanings.shape[0]:
        raise ValueError("a label has no meaning")
    if np.min(meanings[:, 0]) < 0 or np.max(meanings[:, 0]) >= counts.shape[1]:
        raise ValueError("a meaning has no plain label")
    usual[0], usual[1] = np.argmax(counts, axis=1)
    cdef const Marks* marks = <const Marks*>&meanings[0, 0]
    with nogil:
        for sentence in range(starts.shape[0] - 1):
            first, stop = starts[sentence], starts[sentence + 1]
            has_moved, n_roots = False, 0
            for word in range(first, stop):
                plain[word] = marks[labels[word]].label
                has_moved |= marks[labels[word]].origin != UNMOVED
                n_roots += lowered[word] == 0
            if has_moved:
                lowerer.lower(marks, &labels[first], stop - first, single_root, &lowered[first])
            if single_root and n_roots > 1:
                join_roots(&plain[first], &counts[0, 0], stop - first, &lowered[first])
            for word in range(first, stop):
                side = lowered[word] != 0
                if counts[side, plain[word]] == 0:
                    plain[word] = usual[side]
    return new_heads, new_labels
