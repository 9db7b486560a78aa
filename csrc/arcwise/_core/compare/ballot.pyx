"""Counts several parsers' votes for arcs, and finds the tree with the most."""

cimport cython
from libc.math cimport NAN
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport strtod
from libc.string cimport memchr, memcmp
from libcpp.vector cimport vector

from arcwise._core.decode.arcs cimport Arc, Arcs, Decoder, clear_arcs, close_word
from arcwise._core.text.batch cimport MISC, Batch, Span, field_of
from arcwise._core.scoring.words cimport NONE, ROOT

from collections import namedtuple

import numpy as np

Outcome = namedtuple("Outcome", ["heads", "labels", "n_not_trees", "n_extra_roots"])

cdef extern from "<numeric>" namespace "std" nogil:
    int64_t gcd(int64_t, int64_t)

cdef enum:
    MOST_DENSE_WORDS = 256  # up to here every pair of words is a candidate arc
    PREFIX_BYTES = 9  # of "HeadProb="

cdef struct Choice:  # one head of one word
    int32_t head, label
    int32_t rank  # the first member that voted for it
    int64_t votes


@cython.final
cdef class Election:
    cdef const int32_t[:, ::1] heads, labels, weights  # [member, word]
    cdef int32_t n_members
    cdef bint is_labelled, allows_loops
    cdef Arcs arcs
    # Of the sentence in hand:
    cdef int32_t start, n
    cdef vector[Choice] choices
    cdef vector[int32_t] first, winners  # word d's choices are choices[first[d - 1]:first[d]], the best winners[d - 1]
    cdef int32_t usual[2]  # the label with most votes on arcs from words, and from the root
    cdef bint knows_usual
    # Scratch:
    cdef vector[int32_t] marks
    cdef vector[int64_t] label_votes  # all -1 between uses

    cdef int count(self, int32_t start, int32_t n) except -1 nogil:
        cdef int32_t word, member, head, i, best
        self.start, self.n, self.knows_usual = start, n, False
        self.choices.clear()
        self.winners.clear()
        self.first.assign(1, 0)
        for word in range(start, start + n):
            best = NONE
            for member in range(self.n_members):
                head = self.heads[member, word]
                if not 0 <= head <= n or (head == word - start + 1 and not self.allows_loops):
                    continue
                for i in range(self.first.back(), <int32_t>self.choices.size()):
                    if self.choices[i].head == head:
                        break
                else:
                    self.choices.push_back(self.tally(word, member))
                    if best == NONE or beats(self.choices.back(), self.choices[best]):
                        best = self.choices.size() - 1
            self.winners.push_back(best)
            self.first.push_back(self.choices.size())
        return 0

    cdef Choice tally(self, int32_t word, int32_t first) noexcept nogil:
        """The votes for the head that member `first` is the first to name. A vote with no label is for any label."""
        cdef int32_t head = self.heads[first, word], member, other, label
        cdef Choice choice = Choice(head, NONE, first, 0)
        cdef int64_t votes, most = -1, total = 0
        for member in range(first, self.n_members):
            if self.heads[member, word] != head:
                continue
            total += self.weights[member, word]
            label = self.labels[member, word]
            if label < 0 or label == choice.label:
                continue
            votes = 0
            for other in range(first, self.n_members):
                if self.labels[other, word] == label or self.labels[other, word] < 0:
                    votes += self.weights[other, word] * (self.heads[other, word] == head)
            if votes > most:
                most, choice.label = votes, label
                if self.is_labelled and self.labels[first, word] >= 0:
                    choice.rank = member
        choice.votes = most if self.is_labelled and most >= 0 else total
        return choice

    cdef bint wants_single_root(self) noexcept nogil:
        """Unless most of the weight, or half of it and the first member, gives this sentence several roots."""
        cdef int32_t member, word, n_roots
        cdef int64_t weight, lead = 0
        cdef bint is_first_single = True
        for member in range(self.n_members):
            weight = n_roots = 0
            for word in range(self.start, self.start + self.n):
                n_roots += self.heads[member, word] == ROOT
                weight += self.weights[member, word] * (self.heads[member, word] >= 0)
            lead += weight if n_roots <= 1 else -weight
            if member == 0:
                is_first_single = n_roots <= 1
        return lead > 0 or (lead == 0 and is_first_single)

    cdef int32_t count_roots(self, const int32_t* heads) except -1 nogil:
        """0 if the heads are no tree."""
        cdef int32_t word, at, n_roots = 0
        self.marks.assign(self.n + 1, 0)
        for word in range(1, self.n + 1):
            n_roots += heads[word - 1] == ROOT
            at = word
            while at > ROOT and not self.marks[at]:
                self.marks[at] = word
                at = heads[at - 1]
            if at < ROOT or self.marks[at] == word:
                return 0
        return n_roots

    cdef int make_arcs(self) except -1 nogil:
        """Scores each arc by the votes that it loses against its word's best, then by how late its first voter comes.

        Losses in their smallest unit keep the scores small whole numbers, which floats hold exactly.
        """
        cdef int32_t n = self.n, dep, head, i, lowest, highest, reach = n if n <= MOST_DENSE_WORDS else 1
        cdef int64_t unit = 0
        cdef Choice best, choice
        cdef size_t slot, first_slot
        for dep in range(n):
            for i in range(self.first[dep], self.first[dep + 1]):
                unit = gcd(unit, self.choices[i].votes)
        unit = max(unit, 1)
        cdef double step = <double>n * self.n_members + 1  # one unit outweighs all the ranks
        cdef double unvoted, nearness = 1 / (<double>n * n + 1)  # and one rank all the distances
        clear_arcs(self.arcs)
        for dep in range(1, n + 1):
            best = Choice(NONE, NONE, 0, 0) if self.winners[dep - 1] == NONE else self.choices[self.winners[dep - 1]]
            unvoted = -(best.votes // unit) * step + best.rank - self.n_members
            # Arcs from the root and between neighbours always hold a tree: projective, with a single root.
            lowest, highest = max(dep - reach, 1), min(dep + reach, n)
            first_slot = self.arcs.items.size()
            self.arcs.items.push_back(Arc(ROOT, dep, unvoted - n * nearness))
            for head in range(lowest, highest + 1):
                if head != dep:
                    self.arcs.items.push_back(Arc(head, dep, unvoted - max(head - dep, dep - head) * nearness))
            for i in range(self.first[dep - 1], self.first[dep]):
                choice, slot = self.choices[i], first_slot
                while slot < self.arcs.items.size() and self.arcs.items[slot].head < choice.head:
                    slot += 1
                if slot == self.arcs.items.size() or self.arcs.items[slot].head != choice.head:
                    self.arcs.items.insert(self.arcs.items.begin() + slot, Arc(choice.head, dep, 0))
                self.arcs.items[slot].score = (choice.votes - best.votes) // unit * step + best.rank - choice.rank
            close_word(self.arcs)
        return 0

    cdef int32_t label_of(self, int32_t index, int32_t head) noexcept nogil:
        """An arc that nobody labelled borrows from arcs of its kind (from the root, or not): its word's, or any."""
        cdef int32_t i, label
        cdef bint is_root = head == ROOT
        for i in range(self.first[index], self.first[index + 1]):
            if self.choices[i].head == head and self.choices[i].label != NONE:
                return self.choices[i].label
        label = self.most_voted_label(self.start + index, self.start + index + 1, is_root)
        if label != NONE or head == NONE:
            return label
        if not self.knows_usual:
            for i in range(2):
                self.usual[i] = self.most_voted_label(self.start, self.start + self.n, i)
            self.knows_usual = True
        return self.usual[is_root]

    cdef int32_t most_voted_label(self, int32_t start, int32_t stop, bint is_root) noexcept nogil:
        cdef int32_t member, word, label, best = NONE
        cdef int64_t most = -1
        for member in range(self.n_members):
            for word in range(start, stop):
                label = self.labels[member, word]
                if label >= 0 and self.heads[member, word] >= 0 and (self.heads[member, word] == ROOT) == is_root:
                    self.label_votes[label] = max(self.label_votes[label], 0) + self.weights[member, word]
        for member in range(self.n_members):
            for word in range(start, stop):
                label = self.labels[member, word]
                if label >= 0:
                    if self.label_votes[label] > most:
                        best, most = label, self.label_votes[label]
                    self.label_votes[label] = -1
        return best


cdef inline bint beats(Choice a, Choice b) noexcept nogil:
    return a.votes > b.votes or (a.votes == b.votes and a.rank < b.rank)


cdef bint has_crossing(const int32_t* heads, int32_t n) noexcept nogil:
    """In a tree, arcs cross exactly when a word under some arc has its head outside it."""
    cdef int32_t dep, word, left, right
    for dep in range(1, n + 1):
        left, right = min(dep, heads[dep - 1]), max(dep, heads[dep - 1])
        for word in range(left + 1, right):
            if not left <= heads[word - 1] <= right:
                return True
    return False


def elect(const int32_t[::1] starts, heads, labels, weights, Decoder decoder, *, bint is_projective, bint is_labelled,
          single_root):
    """The winning head and label of each word; -1 where there is none to be had.

    heads, labels, weights: int32[n_members, n_words]. A negative head or label is no vote.
    decoder: makes trees of the sentences whose words' winners are none; with None they are left, and counted.
    single_root: None decides for each sentence by the members' trees.
    """
    cdef Election election = Election()
    election.heads, election.labels, election.weights = heads, labels, weights
    if not heads.shape == labels.shape == weights.shape or not len(heads):
        raise ValueError("every member needs a head, a label and a weight for each word")
    if starts[0] != 0 or starts[starts.shape[0] - 1] != heads.shape[1] or (np.diff(starts) <= 0).any():
        raise ValueError("the sentences do not divide the words")
    election.n_members, election.is_labelled, election.allows_loops = len(heads), is_labelled, decoder is None
    election.arcs = Arcs()
    election.label_votes.assign(<size_t>(labels.max(initial=0) + 1), -1)
    cdef int32_t[:, ::1] result = np.empty((2, heads.shape[1]), np.int32)
    cdef int32_t sentence, start, n, i, n_roots, n_not_trees = 0, n_extra_roots = 0
    cdef bint is_decided = single_root is not None, is_single = bool(single_root), reparses = decoder is not None
    cdef int32_t* tree
    with nogil:
        for sentence in range(starts.shape[0] - 1):
            start, n = starts[sentence], starts[sentence + 1] - starts[sentence]
            tree = &result[0, start]
            election.count(start, n)
            for i in range(n):
                tree[i] = NONE if election.winners[i] == NONE else election.choices[election.winners[i]].head
            if not is_decided:
                is_single = election.wants_single_root()
            n_roots = election.count_roots(tree)
            if not reparses:
                n_not_trees += n_roots == 0
                n_extra_roots += is_single and n_roots > 1
            elif n_roots == 0 or (is_single and n_roots > 1) or (is_projective and has_crossing(tree, n)):
                election.make_arcs()
                if not decoder.decode(election.arcs, is_single, tree):
                    raise ValueError("the decoder found no tree")
            for i in range(n):
                result[1, start + i] = election.label_of(i, tree[i])
    return Outcome(*np.asarray(result), n_not_trees, n_extra_roots)


def head_probabilities(Batch batch not None):
    """float64[n_words]: the HeadProb in MISC, 1 where there is none, NaN where it is no number."""
    result = np.ones(batch.n_words)
    cdef double[::1] values = result
    cdef int32_t word
    cdef Span misc
    cdef const char* at
    cdef const char* end
    cdef const char* stop
    cdef char* number_end
    with nogil:
        for word in range(batch.n_words):
            misc = field_of(batch, word, MISC)
            at, end = <const char*>misc.data, <const char*>misc.data + misc.size
            while end - at > PREFIX_BYTES:
                stop = <const char*>memchr(at, c'|', end - at)
                if stop == NULL:
                    stop = end
                if memcmp(at, b"HeadProb=", PREFIX_BYTES) == 0:
                    values[word] = strtod(at + <int>PREFIX_BYTES, &number_end)
                    if number_end != stop or stop - at == PREFIX_BYTES:
                        values[word] = NAN
                at = stop + 1
    return result
