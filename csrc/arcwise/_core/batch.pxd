from libc.stdint cimport int32_t, uint8_t, uint32_t
from libcpp.vector cimport vector

cpdef enum Field:
    ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC

cdef enum:
    N_OFFSETS = 11  # per word: where each field starts, then where the next line starts

cdef struct Span:
    const uint8_t* data
    int32_t size


cdef class Batch:
    cdef const uint8_t* data  # well-formed ten-column text; eight bytes past any field may be read
    cdef readonly int32_t n_sentences
    cdef readonly int32_t n_words
    cdef vector[int32_t] first_word  # of each sentence, then n_words
    cdef vector[uint32_t] offsets  # N_OFFSETS per word, into `data`
    cdef readonly Batch canonical  # the same words in Unicode NFC; None if they already are


cdef inline Span field_of(Batch batch, Py_ssize_t word, int field) noexcept nogil:
    cdef const uint32_t* offsets = &batch.offsets[word * N_OFFSETS + field]
    return Span(batch.data + offsets[0], offsets[1] - offsets[0] - 1)
