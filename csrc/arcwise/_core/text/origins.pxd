# `Sentence.line` for a sentence that lies across its file's lines, where words have no lines of their own.
# It is negative, and holds both the line of the words and how far below it their heads are.

from libc.stdint cimport int64_t

cdef enum:
    MOST_ROWS = 8


cdef inline int64_t crosswise_origin(int64_t word_line, int64_t head_line) noexcept nogil:
    return -(word_line * MOST_ROWS + head_line - word_line)


cdef inline bint is_crosswise(int64_t origin) noexcept nogil:
    return origin < 0


cdef inline int64_t line_of_words(int64_t origin) noexcept nogil:
    return -origin // MOST_ROWS


cdef inline int64_t line_of_heads(int64_t origin) noexcept nogil:
    return line_of_words(origin) + -origin % MOST_ROWS
