from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libcpp.vector cimport vector

cpdef enum Field:
    ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC

cdef enum:
    N_OFFSETS = 11  # per word: where each field starts, then where the next line or any further column starts
    PADDING = 64  # readable bytes after the text

cdef struct Span:
    const uint8_t* data
    int32_t size

# Text between one sentence's end and the next one's start is lone comments and skipped sentences.
cdef struct Sentence:
    uint32_t start  # of its comments, in `data`
    uint32_t body  # of its first token line
    uint32_t end  # past its blank line
    int32_t file  # index into `files`
    int64_t line  # of `body` in that file

cdef struct Multiword:
    int32_t first  # word, counted from 0 in the batch
    int32_t last  # inclusive
    uint32_t form  # where its FORM starts in `data`
    int32_t form_size


cdef class Batch:
    cdef const uint8_t* data  # well-formed text of ten columns or more; eight bytes past any field may be read
    cdef readonly int32_t n_sentences
    cdef readonly int32_t n_words
    cdef vector[int32_t] first_word  # of each sentence, then n_words
    cdef vector[uint32_t] offsets  # N_OFFSETS per word, into `data`
    cdef readonly Batch canonical  # the same words in Unicode NFC; None if they already are
    cdef vector[Sentence] sentences
    cdef vector[Multiword] multiwords  # in order
    cdef vector[uint8_t] storage  # owns `data`
    cdef size_t size  # of the text
    cdef readonly list files
    cdef readonly list problems
    cdef readonly object columns  # the layout that the text was mapped from (see carried.pxd); None for CoNLL-U


cdef inline Span field_of(Batch batch, Py_ssize_t word, int field) noexcept nogil:
    cdef const uint32_t* offsets = &batch.offsets[word * N_OFFSETS + field]
    return Span(batch.data + offsets[0], offsets[1] - offsets[0] - 1)


cdef inline Span multiword_form(Batch batch, Py_ssize_t index) noexcept nogil:
    return Span(batch.data + batch.multiwords[index].form, batch.multiwords[index].form_size)


cdef inline int seal(Batch batch) except -1:
    """Finishes a batch whose vectors have been filled."""
    batch.storage.resize(batch.size + PADDING)
    batch.data = batch.storage.data()
    batch.n_sentences = batch.sentences.size()
    batch.n_words = batch.first_word.back()
    return 0
