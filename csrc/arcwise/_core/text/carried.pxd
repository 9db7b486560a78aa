# Inside a Batch, every layout is CoNLL-U. A token of another layout has its original line as further columns, and
# the lines that CoNLL-U has no place for are comments: MARK, one of `Carried`, and the line.

cdef extern from *:
    const char* MARK "\"#arcwise:\""

cdef enum:
    MARK_BYTES = 9

cdef enum Carried:
    HEADER = 72  # H
    MARKUP = 77  # M
    ENDING = 69  # E: markup that stands for the blank line after it
    SKIPPED = 83  # S
