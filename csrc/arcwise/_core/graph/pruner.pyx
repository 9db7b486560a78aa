"""Chooses each word's candidate heads with a small first-order model, before the costly features are computed."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint32_t, uint64_t
from libcpp.algorithm cimport nth_element, sort

from arcwise._core.decode.arcs cimport clear_arcs, close_word, find_arc
from arcwise._core.graph.feeding cimport focus, learn_parts, score_parts
from arcwise._core.scoring.random cimport exp_of_negative, next_random
from arcwise._core.scoring.weights cimport Learner
from arcwise._core.scoring.words cimport NONE, ROOT, length_of

cdef enum:
    WINDOW = 200  # a head is the root or at most this far away
    SHORT_SENTENCE = 5  # up to this length, the threshold prunes nothing

cdef float SMALLEST_GRADIENT = 0.01  # skipping the rest keeps updates sparse


cdef inline float best_score(Arcs arcs, int32_t dep) noexcept nogil:
    cdef float best = -INFINITY
    cdef int32_t i
    for i in range(arcs.first[dep], arcs.first[dep + 1]):
        best = max(best, arcs.items[i].score)
    return best


cdef inline int insist(Arcs arcs, int32_t head) except -1 nogil:
    """Makes `head` a candidate of the last word."""
    cdef int32_t dep = arcs.n_words, place = arcs.first[dep], i
    for i in range(arcs.first[dep], arcs.first[dep + 1]):
        place += arcs.items[i].head < head
    if place == arcs.first[dep + 1] or arcs.items[place].head != head:
        arcs.items.insert(arcs.items.begin() + place, Arc(head, dep, 0))
        arcs.first[dep + 1] += 1
    return 0


cdef class Pruner:
    """The model gives each word a probability for every head. A word keeps at most `most_heads`, whose log
    probabilities are within `threshold` of its best.

    The words whose heads are free also keep a chain from one to the next, so that the candidates hold a tree with
    one root, and a projective one if no head is forced.
    """

    def __init__(self, Scorer scorer not None, Words words not None, int32_t most_heads, float threshold):
        if scorer.n_outputs != 1 or most_heads < 1 or not threshold >= 0:
            raise ValueError("a pruner scores single arcs and keeps at least one")
        self.scorer, self.words, self.most_heads, self.threshold = scorer, words, most_heads, threshold
        self.lanes, self.nearby = Lanes(words, [scorer]), Arcs()

    cdef int score_nearby(self, int32_t sentence) except -1 nogil:
        cdef int32_t n = length_of(self.words, sentence), head, dep, low, high
        cdef Arc* arc
        self.nearby.n_words = n
        self.nearby.first.resize(n + 2)
        self.nearby.items.resize(max(self.nearby.items.size(), <size_t>n * min(n, 2 * WINDOW + 1)))
        for dep in range(1, n + 1):
            low, high = max(dep - WINDOW, 1), min(dep + WINDOW, n)
            arc = &self.nearby.items[self.nearby.first[dep]]
            arc[0].head, arc[0].dep = ROOT, dep
            for head in range(low, high):
                arc += 1
                arc.head, arc.dep = head + (head >= dep), dep
            self.nearby.first[dep + 1] = self.nearby.first[dep] + high - low + 1
        focus(self.lanes, sentence)
        score_parts(self.scorer, self.lanes, self.nearby.items.data(), self.nearby.first[n + 1])
        return 0

    cdef int keep_likely(self, int32_t dep, float best, bint may_be_root, Arcs kept) except -1 nogil:
        cdef Arc* arcs = &self.nearby.items[self.nearby.first[dep]]
        cdef int32_t n = self.nearby.first[dep + 1] - self.nearby.first[dep], n_kept = 0, i
        cdef int32_t chosen[2 * WINDOW + 1]
        cdef float floor = best - self.threshold if n > SHORT_SENTENCE else -INFINITY
        for i in range(not may_be_root, n):
            chosen[n_kept] = i
            n_kept += arcs[i].score >= floor
        if n_kept > self.most_heads:
            self.ranking.resize(n_kept)
            for i in range(n_kept):
                self.ranking[i].first = -arcs[chosen[i]].score
                self.ranking[i].second = chosen[i]
            n_kept = self.most_heads
            nth_element(self.ranking.begin(), self.ranking.begin() + n_kept, self.ranking.end())
            for i in range(n_kept):
                chosen[i] = self.ranking[i].second
            sort(chosen, chosen + n_kept)
        for i in range(n_kept):
            kept.items.push_back(arcs[chosen[i]])
        close_word(kept)
        return 0

    cdef int prune(self, int32_t sentence, const int32_t* wanted, const int32_t* forced, Arcs kept) except -1 nogil:
        """A word keeps its `wanted` head, and has no other than its `forced` one. Either may be NULL, or NONE for a
        word; forced heads may also be ANY_WORD, and must admit a tree. The kept arcs' scores mean nothing."""
        cdef int32_t n = length_of(self.words, sentence), dep, root = 1, second_root = 1, given, previous, top = NONE
        cdef float odds, root_odds = -INFINITY, second_odds = -INFINITY
        self.score_nearby(sentence)
        self.best_scores.resize(n + 1)
        for dep in range(1, n + 1):  # each word chooses alone, so perhaps none chooses the root
            self.best_scores[dep] = best_score(self.nearby, dep)
            odds = self.nearby.items[self.nearby.first[dep]].score - self.best_scores[dep]
            given = forced[dep - 1] if forced else NONE
            if given == ROOT or given == NONE and top == NONE:
                top = dep
            if given == NONE and odds > root_odds:
                root, root_odds, second_root, second_odds = dep, odds, root, root_odds
            elif given == NONE and odds > second_odds:
                second_root, second_odds = dep, odds
        clear_arcs(kept)
        previous = top
        for dep in range(1, n + 1):
            given = forced[dep - 1] if forced else NONE
            if given >= ROOT:
                close_word(kept)
                insist(kept, given)
                continue
            self.keep_likely(dep, self.best_scores[dep], given == NONE, kept)
            if dep != top:
                insist(kept, previous)
                previous = dep
            if given == NONE and (dep == top or dep == root or dep == second_root):
                insist(kept, ROOT)
            if wanted and wanted[dep - 1] >= ROOT:
                insist(kept, wanted[dep - 1])
        return 0

    def learn(self, const int32_t[::1] heads, const int32_t[::1] sentences, *, float rate, uint64_t seed):
        """One pass of stochastic gradient descent on the log loss of each word's head."""
        cdef Learner learner = <Learner?>self.scorer
        cdef vector[Arc] steps
        cdef int32_t sentence, dep, i, gold
        cdef Py_ssize_t position
        cdef float best, total, gradient
        cdef Arc* arcs
        with nogil:
            for position in range(sentences.shape[0]):
                sentence = sentences[position]
                self.lanes.salt = next_random(&seed)
                self.score_nearby(sentence)
                arcs = self.nearby.items.data()
                steps.clear()
                for dep in range(1, self.nearby.n_words + 1):
                    gold = find_arc(self.nearby, heads[self.words.first_word[sentence] + dep - 1], dep)
                    if gold < 0:  # not annotated, or outside the window
                        continue
                    best, total = best_score(self.nearby, dep), 0
                    for i in range(self.nearby.first[dep], self.nearby.first[dep + 1]):
                        arcs[i].score = exp_of_negative(arcs[i].score - best)
                        total += arcs[i].score
                    for i in range(self.nearby.first[dep], self.nearby.first[dep + 1]):
                        gradient = (i == gold) - arcs[i].score / total
                        if gradient > SMALLEST_GRADIENT or gradient < -SMALLEST_GRADIENT:
                            steps.push_back(Arc(arcs[i].head, dep, rate * gradient))
                learner.clock += 1
                learn_parts(learner, self.lanes, steps.data(), steps.size(), False)

    def measure(self, const int32_t[::1] heads):
        """The share of the words that keep their gold head, and the mean number of heads kept."""
        cdef Arcs kept = Arcs()
        cdef int32_t sentence, dep
        cdef size_t n_found = 0, n_kept = 0
        with nogil:
            for sentence in range(self.words.n_sentences):
                self.prune(sentence, NULL, NULL, kept)
                n_kept += kept.items.size()
                for dep in range(1, kept.n_words + 1):
                    n_found += find_arc(kept, heads[self.words.first_word[sentence] + dep - 1], dep) >= 0
        return <double>n_found / self.words.n_words, <double>n_kept / self.words.n_words
