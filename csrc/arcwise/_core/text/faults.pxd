from libc.stdint cimport int32_t, int64_t, uint8_t

cdef enum:
    WORD_LIMIT = 10000
    LINE_LIMIT = 16 << 20
    SENTENCE_LIMIT = 32 << 20

cdef enum Kind:
    COLUMNS_HEADER  # not yet known to be a fault
    BAD_ENCODING
    NOT_CONLL
    ODD_COLUMNS
    UNEVEN_COLUMNS
    MISPLACED_HEADS
    QUOTED
    WRONG_ID
    WRONG_RANGE
    UNFINISHED_RANGE
    WRONG_EMPTY_NODE
    NO_WORDS
    TOO_MANY_WORDS
    LINE_TOO_LONG
    SENTENCE_TOO_LONG

cdef struct Place:
    int64_t line
    const uint8_t* start

cdef struct Fault:
    Kind kind
    Place place
    const uint8_t* sentence
    int64_t found
    int64_t expected


cdef inline bint is_usual_width(int32_t n_columns) noexcept nogil:
    return n_columns >= 10 or n_columns == 8 or n_columns == 6


cdef str explain(Fault fault, const uint8_t* end, columns, str encoding)
cdef bytes leading_comments(const uint8_t* start, const uint8_t* end)
