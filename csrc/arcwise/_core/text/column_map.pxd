from libc.stdint cimport int32_t
from libcpp.string cimport string

cdef enum:
    N_FIELDS = 10
    MOST_COLUMNS = 64  # among which the used ones must be

cdef struct Source:
    int32_t column  # -1 if there is none
    int32_t key  # where this column is blank, `spare` is read instead; -1 if none is
    int32_t spare


cdef class ColumnMap:
    cdef Source sources[N_FIELDS]
    cdef readonly bint is_plain  # CoNLL-U, with any further columns
    cdef int32_t n_used
    cdef int32_t n_needed
    cdef string header
    cdef bint has_markup
    cdef bint checks_widths
    cdef bint checks_quotes
    cdef bint checks_heads
