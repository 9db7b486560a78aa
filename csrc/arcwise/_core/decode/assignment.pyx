"""Scores a whole tree, and the changes of single heads: the basis of local search and of first-order approximations."""

from libc.stdint cimport int32_t, uint32_t

from arcwise._core.decode.arcs cimport cross, find_arc
from arcwise._core.decode.factors cimport (
    ALL_SIBLINGS, CROSSINGS, EDGE, MOST_DEPS, SEQUENCES, TRI_SIBLINGS, VALENCIES, Side, dep_in_order, extended, has, n_deps,
    parent_of, side_of, step_at, triple_at,
)
from arcwise._core.scoring.words cimport NONE, ROOT

cdef float LEAST_GAIN = 1e-4  # above rounding errors, so that climbing ends
cdef enum:
    MOST_SWEEPS = 50


cdef inline int32_t affected_side(Factors factors, int32_t old, int32_t new, int32_t i) noexcept nogil:
    """A change of head affects four sides: the word's own two, the one that it leaves and the one that it joins."""
    return 2 * factors.items[new].dep + i if i < 2 else side_of(factors, old if i == 2 else new)


cdef class Assignment:
    def __init__(self, Factors factors not None):
        self.factors = factors

    def score(self, vector[int32_t] heads):
        self.assign(heads.data())
        return self.total()

    cdef int assign(self, const int32_t* heads) except -1 nogil:
        cdef int32_t n = self.factors.n_words, word, index
        self.arcs.assign(n + 1, NONE)
        self.heads.assign(n + 1, NONE)
        for word in range(1, n + 1):
            self.heads[word] = heads[word - 1]
            self.arcs[word] = find_arc(self.factors, heads[word - 1], word)
            if self.arcs[word] < 0:
                raise ValueError("a head is no candidate")
        self.side_scores.assign(2 * n + 2, 0)
        self.family_scores.assign(n + 1, 0)
        if self.factors.kinds:
            for index in range(2, 2 * n + 2):
                self.side_scores[index] = self.score_side(index)
            for word in range(1, n + 1):
                self.family_scores[word] = self.score_family(word)
        return 0

    cdef float score_family(self, int32_t head) noexcept nogil:
        """Of the head's valency and its whole sequence of dependents."""
        cdef bint has_sequences = has(self.factors, SEQUENCES), has_valencies = has(self.factors, VALENCIES)
        if head == ROOT or not (has_sequences or has_valencies):
            return 0
        cdef int32_t n = 0, i, arc, dep
        cdef uint32_t sequence = 0
        for i in range(n_deps(self.factors, head)):
            arc = dep_in_order(self.factors, head, i)
            dep = self.factors.items[arc].dep
            if self.arcs[dep] == arc:
                n += 1
                sequence = extended(sequence, self.factors.sequences.tags[dep], dep > head) if has_sequences else 0
        cdef float score = self.factors.sequences.score(head, sequence) if has_sequences else 0
        if has_valencies:
            score += self.factors.valencies[head * (MOST_DEPS + 1) + min(n, <int32_t>MOST_DEPS)]
        return score

    cdef float pair_score(self, int32_t arc) noexcept nogil:
        """Of the pairs that the arc forms with the other words' arcs."""
        cdef int32_t i, other
        cdef float score = 0
        if not self.factors.pairs.empty():
            for i in range(self.factors.first_link[arc], self.factors.first_link[arc + 1]):
                other = self.factors.links[i].arc
                score += self.factors.links[i].score * (self.arcs[self.factors.items[other].dep] == other)
        return score

    cdef float score_side(self, int32_t index) noexcept nogil:
        if index < 2:
            return 0
        cdef const Side* side = &self.factors.sides[index]
        cdef const float* steps = self.factors.steps.data() + parent_of(self.factors, self.arcs[index // 2])
        cdef bint has_triples = has(self.factors, TRI_SIBLINGS)
        cdef int32_t earlier = EDGE, sibling = EDGE, rank, dep, arc
        cdef float score = 0
        for rank in range(1, side.size + 1):
            dep = EDGE
            if rank < side.size:
                dep, arc = rank, self.factors.deps[side.first_dep + rank]
                if self.arcs[self.factors.items[arc].dep] != arc:
                    continue
            score += steps[step_at(side, sibling, dep)]
            if has_triples and sibling != EDGE:
                score += self.factors.triples[triple_at(side, sibling, dep) + earlier]
            earlier, sibling = sibling, dep
        return score

    cdef double total(self) noexcept nogil:
        cdef double score = 0
        cdef int32_t word
        for word in range(1, self.factors.n_words + 1):
            score += self.factors.items[self.arcs[word]].score + <double>self.crossing_score(self.arcs[word]) / 2
            score += <double>self.side_scores[2 * word] + self.side_scores[2 * word + 1]
            score += self.family_scores[word] + <double>self.pair_score(self.arcs[word]) / 2
        return score

    cdef float local_gain(self, int32_t arc) noexcept nogil:
        """Like `gain`, without the crossings, which take O(n) to find."""
        cdef int32_t dep = self.factors.items[arc].dep, old = self.arcs[dep], i, index
        cdef float gain = self.factors.items[arc].score - self.factors.items[old].score
        if self.factors.kinds and arc != old:
            self.arcs[dep] = arc
            for i in range(4):
                index = affected_side(self.factors, old, arc, i)
                gain += self.score_side(index) - self.side_scores[index]
            for i in range(2):
                index = self.factors.items[arc if i else old].head
                gain += self.score_family(index) - self.family_scores[index]
            gain += self.pair_score(arc) - self.pair_score(old)
            self.arcs[dep] = old
        return gain

    cdef float crossing_score(self, int32_t arc) noexcept nogil:
        """Of the arc's crossings with the other words' arcs."""
        if not has(self.factors, CROSSINGS):
            return 0
        cdef int32_t head = self.factors.items[arc].head, dep = self.factors.items[arc].dep, word
        cdef float score = 0
        for word in range(1, self.factors.n_words + 1):
            if cross(head, dep, self.heads[word], word):
                score += self.factors.crossings[arc] + self.factors.crossings[self.arcs[word]]
        return score

    cdef float gain(self, int32_t arc) noexcept nogil:
        """The change in the total if the arc replaced its dependent's."""
        cdef int32_t old = self.arcs[self.factors.items[arc].dep]
        return self.local_gain(arc) + self.crossing_score(arc) - self.crossing_score(old)

    cdef bint keeps_tree(self, int32_t arc, bint single_root) noexcept nogil:
        cdef int32_t head = self.factors.items[arc].head, dep = self.factors.items[arc].dep
        if head == ROOT:
            return not single_root or self.heads[dep] == ROOT
        while head != ROOT and head != dep:
            head = self.heads[head]
        return head == ROOT

    cdef void choose(self, int32_t arc) noexcept nogil:
        cdef int32_t dep = self.factors.items[arc].dep, old = self.arcs[dep], i, index
        self.arcs[dep], self.heads[dep] = arc, self.factors.items[arc].head
        if self.factors.kinds:
            for i in range(4):
                index = affected_side(self.factors, old, arc, i)
                self.side_scores[index] = self.score_side(index)
            for i in range(2):
                index = self.factors.items[arc if i else old].head
                self.family_scores[index] = self.score_family(index)

    cdef bint flip(self, int32_t word, float least_gain, float* gain) noexcept nogil:
        """Lets the word and its head change places, if both arcs are candidates and that gains enough.

        No change of one head can do this, or move a single root.
        """
        cdef int32_t head = self.heads[word], old = self.arcs[word]
        if head == ROOT:
            return False
        cdef int32_t up = find_arc(self.factors, self.heads[head], word), down = find_arc(self.factors, word, head)
        if up < 0 or down < 0:
            return False
        gain[0] = self.gain(up)
        self.choose(up)
        gain[0] += self.gain(down)
        self.choose(down if gain[0] > least_gain else old)
        return gain[0] > least_gain

    cdef void climb(self, bint single_root) noexcept nogil:
        """Gives each word in turn its best head, while that improves the tree (McDonald and Pereira 2006).

        A new crossing is taken to cost something, so a head is tried only if it gains without them.
        """
        cdef int32_t n = self.factors.n_words, word = 0, n_unchanged = 0, arc, best
        cdef float gain, best_gain, relief
        for _ in range(MOST_SWEEPS * n):
            word = word % n + 1
            best, best_gain, relief = NONE, LEAST_GAIN, -self.crossing_score(self.arcs[word])
            for arc in range(self.factors.first[word], self.factors.first[word + 1]):
                if arc != self.arcs[word] and self.keeps_tree(arc, single_root):
                    gain = self.local_gain(arc) + relief
                    if gain > best_gain:
                        gain += self.crossing_score(arc)
                        if gain > best_gain:
                            best, best_gain = arc, gain
            n_unchanged += 1
            if best != NONE:
                self.choose(best)
                n_unchanged = 0
            elif self.factors.kinds >> <int>ALL_SIBLINGS and self.flip(word, LEAST_GAIN, &gain):
                n_unchanged = 0  # the projective search did not see these parts, so it may have missed a flip
            if n_unchanged == n:
                return

    cdef void write(self, int32_t* heads) noexcept nogil:
        cdef int32_t word
        for word in range(1, self.factors.n_words + 1):
            heads[word - 1] = self.heads[word]
