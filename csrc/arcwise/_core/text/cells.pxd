# The cells of a line, tidy or not.

from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memchr

from arcwise._core.text.batch cimport Span
from arcwise._core.text.bytescan cimport Line
from arcwise._core.text.lines cimport is_gap

cdef enum:
    KNOWN_TABS = 15  # whose places a `Line` has
    NOT_A_NUMBER = -1

cdef struct Width:
    int32_t n_filled  # up to the last cell that is not empty
    int32_t n_cells
    bint has_tabs


cdef inline int32_t read_number(const uint8_t** at, const uint8_t* end) noexcept nogil:
    cdef const uint8_t* start = at[0]
    cdef int32_t number = 0
    while at[0] < end and at[0] - start < 9 and c'0' <= at[0][0] <= c'9':
        number = 10 * number + at[0][0] - c'0'
        at[0] += 1
    return number if at[0] > start else NOT_A_NUMBER


cdef inline uint8_t* put_number(uint8_t* out, uint64_t number) noexcept nogil:
    cdef uint64_t rest = number
    cdef bint has_tens = number >= 10
    if number < 100:  # without a branch on the number of digits, which cannot be predicted
        out[0] = c'0' + number // 10
        out[has_tens] = c'0' + number % 10
        return out + 1 + has_tens
    while rest:
        out += 1
        rest //= 10
    cdef uint8_t* digit = out
    while number:
        digit -= 1
        digit[0] = c'0' + number % 10
        number //= 10
    return out


cdef inline int32_t number_in(Span cell) noexcept nogil:
    cdef const uint8_t* at = cell.data
    cdef int32_t number = read_number(&at, cell.data + cell.size)
    return number if at == cell.data + cell.size else NOT_A_NUMBER


cdef inline bint is_blank(Span cell) noexcept nogil:
    return cell.size == 0 or cell.size == 1 and cell.data[0] == c'_'


cdef inline bint may_be_head(Span cell) noexcept nogil:
    """A number, or what stands for none in some tool's files."""
    return cell.size == 0 or c'0' <= cell.data[0] <= c'9' or cell.size <= 2 and cell.data[0] in b"_-* "


cdef inline Span trimmed(const uint8_t* start, const uint8_t* end) noexcept nogil:
    while start < end and start[0] == c' ':
        start += 1
    while start < end and (end - 1)[0] == c' ':
        end -= 1
    return Span(start, end - start)


cdef inline const uint8_t* without_gaps(const uint8_t* start, const uint8_t* end) noexcept nogil:
    """The end of the last cell."""
    while end > start and is_gap((end - 1)[0]):
        end -= 1
    return end


cdef inline const uint8_t* after_tabs(const uint8_t* at, const uint8_t* end, int32_t n_tabs) noexcept nogil:
    """There must be so many."""
    for _ in range(n_tabs):
        at = <const uint8_t*>memchr(at, c'\t', end - at) + 1
    return at


cdef inline size_t cell_end(const uint8_t* start, Line* line, size_t column) noexcept nogil:
    """Counted from the line's start."""
    if column >= line.n_tabs:
        return line.size
    return line.tabs[column] if column < KNOWN_TABS else after_tabs(start, start + line.size, column + 1) - start - 1


cdef inline Width split_cells(const uint8_t* at, const uint8_t* end, Span* cells, int32_t most, bint may_have_spaces
                              ) noexcept nogil:
    """Fills the first `most` cells of an untidy line. With `may_have_spaces`, those separate where no tab does."""
    cdef const uint8_t* last = without_gaps(at, end)
    cdef const uint8_t* stop
    cdef Width width = Width(0, 0, not may_have_spaces or memchr(at, c'\t', last - at) != NULL)
    cdef Span cell
    if not width.has_tabs:
        end = last
    while True:
        stop = <const uint8_t*>memchr(at, c'\t' if width.has_tabs else c' ', end - at)
        if stop == NULL:
            stop = end
        cell = trimmed(at, stop)
        if cell.size or width.has_tabs:
            if cell.size == 0 and 1 <= width.n_cells <= 2:
                cell = Span(at, stop - at)  # some tokenisers make words of white space
            if width.n_cells < most:
                cells[width.n_cells] = cell
            width.n_cells += 1
            if cell.size:
                width.n_filled = width.n_cells
        if stop == end:
            return width
        at = stop + 1


cdef inline bint is_quoted(Span cell) noexcept nogil:
    """As a spreadsheet saves a comma, or a cell with quotation marks."""
    if cell.data[0] != c'"' or cell.size < 3 or cell.data[cell.size - 1] != c'"':
        return False
    cdef int32_t at = 1, n_marks = 0
    while at < cell.size - 1:
        if cell.data[at] == c'"':
            if at == cell.size - 2 or cell.data[at + 1] != c'"':
                return False
            at, n_marks = at + 1, n_marks + 1
        at += 1
    return n_marks > 0 or cell.size == 3 and cell.data[1] == c','
