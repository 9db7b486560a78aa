"""Finds where two batches stop having the same words."""

from libc.stdint cimport int32_t
from libc.string cimport memcmp

from arcwise._core.text.batch cimport FORM, Batch, Span, field_of


def first_difference(Batch first not None, Batch other not None):
    """(sentence, word in it) of the first word whose form (in NFC) differs or that only one has; else None.

    A sentence that only one batch has differs at its word 0.
    """
    first = first if first.canonical is None else first.canonical
    other = other if other.canonical is None else other.canonical
    cdef int32_t n_sentences = min(first.n_sentences, other.n_sentences), sentence, word, stop
    cdef Span a, b
    for sentence in range(n_sentences):
        stop = min(first.first_word[sentence + 1], other.first_word[sentence + 1])
        for word in range(first.first_word[sentence], stop):
            a, b = field_of(first, word, FORM), field_of(other, word, FORM)
            if a.size != b.size or memcmp(a.data, b.data, a.size):
                return sentence, word - first.first_word[sentence]
        if first.first_word[sentence + 1] != other.first_word[sentence + 1]:
            return sentence, stop - first.first_word[sentence]
    return None if first.n_sentences == other.n_sentences else (n_sentences, 0)
