from libc.stdint cimport int32_t
from libcpp.string cimport string
from libcpp.vector cimport vector

cdef enum:
    N_FIELDS = 10
    MOST_COLUMNS = 64  # among which the used ones must be
    # In place of a column:
    ABSENT = -1
    NUMBERING = -2  # the words' order gives their IDs

cdef struct Spare:
    int32_t field
    int32_t key  # where this column is blank,
    int32_t column  # the field is read from this one


cdef class ColumnMap:
    cdef int32_t columns[N_FIELDS]
    cdef vector[Spare] spares
    cdef readonly bint is_plain  # CoNLL-U, with any further columns
    cdef int32_t n_used
    cdef int32_t n_needed
    cdef string header
    cdef bint has_markup
    cdef bint may_have_spaces  # in place of tabs
    cdef bint checks_widths
    cdef bint checks_quotes
    cdef bint checks_heads
