from libc.stdint cimport int32_t, uint8_t, uint32_t

cdef enum:
    NONE = -1  # the address of a word that does not exist
    ROOT = 0
    MISSING = 0  # the value of an empty or unknown cell
    N_COUNTED = 32  # slots for tags that can be counted between two words; the last is for all other tags


cdef class Words:
    cdef readonly int32_t n_sentences, n_words, n_columns, longest
    cdef readonly object table  # uint32 [token, column]; each sentence's tokens are NONE, ROOT, then its words
    cdef readonly object starts  # the first word of each sentence, then n_words
    cdef readonly object untagged  # per sentence: is neither tag column usable?
    cdef readonly object n_empty  # per field: words whose cell is `_`; for FORM, numbers and symbols, which are never unknown
    cdef readonly object n_unknown  # per field: words whose value is not the model's, or whose tag column is foreign
    cdef readonly int32_t n_glued  # sentences that end in an unknown word with a stop joined to it
    cdef readonly object batch  # the text that the words come from; None in a selection
    cdef uint32_t* cells
    cdef const int32_t* first_word
    cdef object counts_owner
    cdef uint8_t* counts  # [token, N_COUNTED]: tags up to and including the token, modulo 256


cdef inline int32_t length_of(Words words, int32_t sentence) noexcept nogil:
    return words.first_word[sentence + 1] - words.first_word[sentence]


cdef inline int32_t origin_of(Words words, int32_t sentence) noexcept nogil:
    """The token of the sentence's root; word i is i tokens further."""
    return words.first_word[sentence] + 2 * sentence + 1
