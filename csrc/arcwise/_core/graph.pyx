"""Graph-based parsing and its training: prune the arcs, score them, decode."""

cimport cython
from libc.stdint cimport int32_t, uint32_t
from libcpp.vector cimport vector

from arcwise._core.arcs cimport Arc, Arcs, Decoder
from arcwise._core.parts cimport focus, learn_parts, score_parts
from arcwise._core.program cimport Lanes
from arcwise._core.pruner cimport Pruner
from arcwise._core.weights cimport Learner, Scorer
from arcwise._core.words cimport NONE, ROOT, Words, length_of

import numpy as np


@cython.final
cdef class GraphRun:
    """One thread's work on the pruner's words."""

    cdef Pruner pruner
    cdef Scorer scorer
    cdef Decoder decoder
    cdef bint single_root
    cdef Words words
    cdef Lanes lanes
    cdef Arcs arcs
    cdef vector[Arc] changes

    def __init__(self, Pruner pruner not None, Scorer scorer not None, Decoder decoder not None, *, bint single_root):
        if scorer.n_outputs != 1:
            raise ValueError("arcs have one score each")
        self.pruner, self.scorer, self.decoder, self.single_root = pruner, scorer, decoder, single_root
        self.words, self.lanes, self.arcs = pruner.words, Lanes(pruner.words, [scorer]), Arcs()

    cdef int decode(self, int32_t sentence, const int32_t* gold, int32_t* heads) except -1 nogil:
        """With `gold`, every wrong arc gains a point, which finds the tree that most violates the margin."""
        cdef size_t i
        cdef Arc* arc
        self.pruner.prune(sentence, gold, self.arcs)
        focus(self.lanes, sentence)
        score_parts(self.scorer, self.lanes, self.arcs.items.data(), self.arcs.items.size(), 2)
        if gold:
            for i in range(self.arcs.items.size()):
                arc = &self.arcs.items[i]
                arc.score += arc.head != gold[arc.dep - 1]
        if not self.decoder.decode(self.arcs, self.single_root, heads):
            raise ValueError("the weights are not finite")
        return 0

    def parse(self):
        """Each word's head."""
        cdef int32_t[::1] heads = np.zeros(self.words.n_words, np.int32)
        cdef int32_t sentence
        with nogil:
            for sentence in range(self.words.n_sentences):
                self.decode(sentence, NULL, &heads[self.words.first_word[sentence]])
        return np.asarray(heads)

    def find_rivals(self, const int32_t[::1] gold, const int32_t[::1] sentences, uint32_t seed, int32_t[::1] rivals):
        """Writes the sentences' cost-augmented trees. It changes no weight, so threads can share a minibatch."""
        cdef Py_ssize_t i
        cdef int32_t first
        with nogil:
            for i in range(sentences.shape[0]):
                first = self.words.first_word[sentences[i]]
                self.lanes.salt = salt_of(seed, sentences[i])
                self.decode(sentences[i], &gold[first], &rivals[first])

    def update(self, const int32_t[::1] gold, const int32_t[::1] sentences, uint32_t seed, const int32_t[::1] rivals,
               double largest_step):
        """MIRA (Crammer et al. 2006): the least change that puts gold ahead of its rival by the rival's errors."""
        cdef Learner learner = <Learner?>self.scorer
        cdef Py_ssize_t i
        cdef int32_t first, dep
        cdef double margin, squared_norm, loss
        with nogil:
            for i in range(sentences.shape[0]):
                first = self.words.first_word[sentences[i]] - 1
                self.changes.clear()
                for dep in range(1, length_of(self.words, sentences[i]) + 1):
                    if rivals[first + dep] != gold[first + dep]:
                        self.changes.push_back(Arc(gold[first + dep], dep, 1))
                        self.changes.push_back(Arc(rivals[first + dep], dep, -1))
                loss, margin, squared_norm = self.changes.size() // 2, 0, 0
                self.lanes.salt = salt_of(seed, sentences[i])
                focus(self.lanes, sentences[i])
                learn_parts(learner, self.lanes, self.changes.data(), self.changes.size(), 2, True)
                learner.measure(&margin, &squared_norm)
                learner.clock += 1
                learner.commit(min(max(loss - margin, 0.0) / max(squared_norm, 1.0), largest_step))


cdef inline uint32_t salt_of(uint32_t seed, int32_t sentence) noexcept nogil:
    return (seed + sentence) * 0x9E3779B1u
