"""Graph-based parsing: score a sentence, then find its best tree, its next best ones, and its arcs' probabilities.

The last two are exact for arc scores. Under higher-order scores they use a first-order approximation around the best
tree, in which an arc scores what it would gain as the only change.
"""

from libc.math cimport INFINITY, log
from libc.stdint cimport int32_t
from libc.string cimport memcmp
from libcpp.algorithm cimport nth_element, sort

from arcwise._core.decode.arcs cimport Arc, find_arc
from arcwise._core.decode.factors cimport MOST_WORDS
from arcwise._core.decode.spanning cimport ChuLiuEdmonds
from arcwise._core.scoring.words cimport NONE, length_of

import numpy as np

from arcwise._core.decode.eisner import Eisner
from arcwise._core.decode.marginals import InsideOutside, MatrixTree

cdef enum:
    LONGEST_EXACT = 200  # in a longer sentence, the k best trees differ only in its least certain words
    N_UNCERTAIN = 32

cdef double LEAST_DOUBT = 1e-15


cdef class GraphRun:
    """One thread's work on the words of `scoring`. The decoder must have been made for `factors`.

    `beliefs` are marginals that the decoder leaves behind, to use instead of the approximation's.
    """

    def __init__(self, Scoring scoring not None, Factors factors not None, Decoder decoder not None, *,
                 bint single_root, bint is_projective, Marginals beliefs=None):
        self.scoring, self.words, self.factors, self.decoder = scoring, scoring.words, factors, decoder
        self.single_root, self.is_projective = single_root, is_projective
        factors.sequences, self.beliefs = scoring.sequences, beliefs
        self.assignment, self.approximation = Assignment(factors), Arcs()
        self.k_best_spanning = KBest(ChuLiuEdmonds())
        self.k_best = KBest(Eisner()) if is_projective else self.k_best_spanning
        self.local, self.spanning, self.projective = Marginals(), MatrixTree(), InsideOutside()

    def parse(self, const int32_t[::1] forced=None, int32_t k=0, float temperature=0):
        """Returns heads, and each head's log odds at `temperature` (if not 0), sentence after sentence.

        With k above 0, each sentence has up to k trees, best first; also returns each tree's sentence and score.
        `forced` heads are as in Pruner.prune.
        """
        if forced is not None and len(forced) != self.words.n_words:
            raise ValueError("expected one forced head for each word")
        cdef const int32_t* given = &forced[0] if forced is not None and len(forced) else NULL
        cdef vector[int32_t] heads, sentences
        cdef vector[float] odds
        cdef vector[double] scores
        cdef int32_t sentence, n, n_trees = 1, rank, word
        cdef const int32_t* tree
        cdef const double* marginals = NULL
        with nogil:
            for sentence in range(self.words.n_sentences):
                n = length_of(self.words, sentence)
                self.scoring.fill(sentence, NULL, given + self.words.first_word[sentence] if given else NULL, self.factors)
                self.decode(self.single_root)
                if temperature:
                    marginals = self.find_marginals(temperature)
                if k:
                    n_trees = self.rank_trees(k, self.single_root)
                for rank in range(n_trees):
                    tree = &self.trees[self.ranking[rank].second * n if k else 0]
                    heads.insert(heads.end(), tree, tree + n)
                    if k:
                        sentences.push_back(sentence)
                        scores.push_back(-self.ranking[rank].first)
                    for word in range(1, n + 1 if marginals else 0):
                        odds.push_back(log_odds(self.factors, marginals, tree[word - 1], word))
        return (
            copy_of(heads.data(), heads.size(), np.int32), copy_of(odds.data(), odds.size(), np.float32),
            copy_of(sentences.data(), sentences.size(), np.int32), copy_of(scores.data(), scores.size(), np.float64),
        )

    def judge(self, const int32_t[::1] heads, float temperature):
        """The log odds of these heads, which must form trees. The approximation is made around them."""
        if len(heads) != self.words.n_words or self.beliefs is not None:
            raise ValueError("expected one head for each word, and a decoder without beliefs")
        cdef vector[float] odds
        cdef int32_t sentence, word
        cdef const int32_t* tree
        cdef const double* marginals
        with nogil:
            for sentence in range(self.words.n_sentences):
                tree = &heads[self.words.first_word[sentence]]
                self.scoring.fill(sentence, tree, NULL, self.factors)
                self.trees.assign(tree, tree + self.factors.n_words)
                marginals = self.find_marginals(temperature)
                for word in range(1, self.factors.n_words + 1):
                    odds.push_back(log_odds(self.factors, marginals, tree[word - 1], word))
        return copy_of(odds.data(), odds.size(), np.float32)

    cdef int decode(self, bint single_root) except -1 nogil:
        self.trees.resize(self.factors.n_words)
        if not self.decoder.decode(self.factors, single_root, self.trees.data()):
            raise ValueError("the candidate arcs hold no tree")
        return 0

    cdef int approximate(self) except -1 nogil:
        cdef size_t arc
        self.approximation.n_words, self.approximation.first = self.factors.n_words, self.factors.first
        self.approximation.items = self.factors.items
        self.assignment.assign(self.trees.data())
        for arc in range(self.factors.items.size()):
            self.approximation.items[arc].score = self.assignment.gain(arc)
        return 0

    cdef const double* find_marginals(self, float temperature) except NULL nogil:
        cdef size_t arc
        if self.beliefs is not None and self.factors.kinds:
            return self.beliefs.result.data()
        self.approximate()
        for arc in range(self.approximation.items.size()):
            self.approximation.items[arc].score = self.approximation.items[arc].score / temperature
        if self.factors.n_words > MOST_WORDS:
            self.local.compute(self.approximation, self.single_root)
            return self.local.result.data()
        if self.is_projective and self.projective.compute(self.approximation, self.single_root) > -INFINITY:
            return self.projective.result.data()
        self.spanning.compute(self.approximation, self.single_root)
        return self.spanning.result.data()

    cdef int32_t rank_trees(self, int32_t k, bint single_root) except -1 nogil:
        """Adds trees to the decoder's, ranks them all, and returns how many of the k best there are."""
        cdef int32_t n = self.factors.n_words, n_wanted = 2 * k if self.factors.kinds else k, i
        cdef const vector[int32_t]* found = &self.k_best.heads
        self.approximate()
        self.ranking.assign(1, pair[double, int32_t](-self.assignment.total(), 0))
        if n > LONGEST_EXACT:
            settle_certain_words(self.approximation, self.trees.data())
        if n > MOST_WORDS or not self.k_best.search(self.approximation, single_root, n_wanted):
            self.k_best_spanning.search(self.approximation, single_root, n_wanted)
            found = &self.k_best_spanning.heads
        for i in range(<int32_t>found.size() // n):
            if memcmp(self.trees.data(), found.data() + i * n, n * sizeof(int32_t)):
                self.assignment.assign(found.data() + i * n)
                self.ranking.push_back(pair[double, int32_t](-self.assignment.total(), self.ranking.size()))
                self.trees.insert(self.trees.end(), found.data() + i * n, found.data() + (i + 1) * n)
        sort(self.ranking.begin(), self.ranking.end())
        return min(k, <int32_t>self.ranking.size())


cdef float log_odds(Factors factors, const double* marginals, int32_t head, int32_t word) noexcept nogil:
    cdef double doubt = LEAST_DOUBT
    cdef int32_t arc
    for arc in range(factors.first[word], factors.first[word + 1]):
        doubt += marginals[arc] * (factors.items[arc].head != head)
    return log((marginals[find_arc(factors, head, word)] + LEAST_DOUBT) / doubt)


cdef int settle_certain_words(Arcs gains, const int32_t* tree) except -1 nogil:
    """Forbids every change but those of the words with the most tempting ones."""
    cdef vector[pair[float, int32_t]] losses = vector[pair[float, int32_t]](gains.n_words, pair[float, int32_t](INFINITY, 0))
    cdef int32_t i, arc, word
    for word in range(1, gains.n_words + 1):
        losses[word - 1].second = word
        for arc in range(gains.first[word], gains.first[word + 1]):
            if gains.items[arc].head != tree[word - 1]:
                losses[word - 1].first = min(losses[word - 1].first, -gains.items[arc].score)
    nth_element(losses.begin(), losses.begin() + <int>N_UNCERTAIN, losses.end())
    for i in range(N_UNCERTAIN, gains.n_words):
        word = losses[i].second
        for arc in range(gains.first[word], gains.first[word + 1]):
            if gains.items[arc].head != tree[word - 1]:
                gains.items[arc].score = -INFINITY
    return 0


cdef copy_of(const void* data, size_t size, dtype):
    return np.frombuffer(bytearray((<const char*>data)[:size * np.dtype(dtype).itemsize]), dtype)
