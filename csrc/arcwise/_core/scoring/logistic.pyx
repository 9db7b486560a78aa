"""Yes-or-no decisions, one for each word of a table, by logistic regression."""

from libc.math cimport fabs
from libc.stdint cimport int32_t, uint8_t, uint32_t

from arcwise._core.scoring.program cimport LANES, Lanes, place, set_input
from arcwise._core.scoring.random cimport exp_of_negative
from arcwise._core.scoring.weights cimport Learner, Scorer
from arcwise._core.scoring.words cimport Words

import numpy as np

cdef float LEAST_ERROR = 0.002  # smaller ones are not worth an update


def log_odds(Scorer scorer not None, Words words not None):
    if scorer.stride != 1:
        raise ValueError("expected one output")
    result = np.empty(words.n_words, np.float32)
    cdef float[::1] odds = result
    cdef Lanes lanes = Lanes(words, [scorer])
    cdef int32_t first = 0, lane, n_lanes, sentence = 0
    cdef const float* scores
    with nogil:
        while first < words.n_words:
            n_lanes = min(<int32_t>LANES, words.n_words - first)
            for lane in range(n_lanes):
                while words.first_word[sentence + 1] <= first + lane:
                    sentence += 1
                place(lanes, lane, sentence)
                set_input(lanes, lane, 0, first + lane + 1 - words.first_word[sentence])
            scores = scorer.score(lanes, n_lanes)
            for lane in range(n_lanes):
                odds[first + lane] = scores[lane]
            first += n_lanes
    return result


def learn(Learner learner not None, Words words not None, const uint8_t[::1] gold, const int32_t[::1] order,
          float rate, uint32_t seed):
    """One step of gradient descent for each word in `order`."""
    if learner.stride != 1 or len(gold) != words.n_words or not np.array_equal(np.clip(order, 0, len(gold) - 1), order):
        raise ValueError("expected an answer for each word")
    cdef const int32_t[::1] sentences = np.repeat(np.arange(words.n_sentences, dtype=np.int32), np.diff(words.starts))
    cdef Lanes lanes = Lanes(words, [learner])
    cdef int32_t first = 0, lane, n_lanes, word
    cdef const float* scores
    cdef float lesser, error
    lanes.salt = seed
    with nogil:
        while first < order.shape[0]:
            n_lanes = min(<int32_t>LANES, <int32_t>order.shape[0] - first)
            for lane in range(n_lanes):
                word = order[first + lane]
                place(lanes, lane, sentences[word])
                set_input(lanes, lane, 0, word + 1 - words.first_word[sentences[word]])
            lanes.salt += 0x9E3779B9u
            scores = learner.score(lanes, n_lanes)
            for lane in range(n_lanes):
                lesser = exp_of_negative(-fabs(scores[lane]))
                error = gold[order[first + lane]] - (1 if scores[lane] > 0 else lesser) / (1 + lesser)
                learner.clock += 1
                if fabs(error) > LEAST_ERROR:
                    learner.add(lanes, lane, 0, rate * error)
            first += n_lanes
