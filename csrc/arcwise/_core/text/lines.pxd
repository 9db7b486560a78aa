# Line ends and margins as people save them, for every format's reader.

from libc.stdint cimport int64_t, uint8_t

cdef enum:
    N_TABS = 9  # in a token's line, before any further columns


cdef inline bint is_line_end(uint8_t byte) noexcept nogil:
    return byte == c'\n' or byte == c'\r'


cdef inline bint is_gap(uint8_t byte) noexcept nogil:
    return byte == c' ' or byte == c'\t'


cdef inline int space_size(const uint8_t* at, const uint8_t* end) noexcept nogil:
    """The bytes of the Unicode white space that stands here; 0 if there is none."""
    if at[0] < 0xC2:
        return at[0] == c' ' or c'\t' <= at[0] <= c'\r'
    if at[0] == 0xC2:
        return 2 * (end - at > 1 and (at[1] == 0x85 or at[1] == 0xA0))
    cdef int point = (at[0] & 15) << 12 | (at[1] & 63) << 6 | at[2] & 63 if at[0] >> 4 == 14 and end - at > 2 else 0
    return 3 * (0x2000 <= point <= 0x200A or point in (0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000))


cdef inline bint is_bom(const uint8_t* at, const uint8_t* end) noexcept nogil:
    return end - at >= 3 and at[0] == 0xEF and at[1] == 0xBB and at[2] == 0xBF


cdef inline const uint8_t* next_line(const uint8_t* at, const uint8_t* end) noexcept nogil:
    """Steps over a line end: LF, CR LF, a lone CR, or the CR CR LF of a file converted twice."""
    if at == end:
        return end
    if at[0] == c'\r':
        if end - at > 1 and at[1] == c'\n':
            return at + 2
        if end - at > 2 and at[1] == c'\r' and at[2] == c'\n':
            return at + 3
    return at + 1


cdef inline const uint8_t* skip_margin(const uint8_t* at, const uint8_t* end) noexcept nogil:
    while at < end and (is_gap(at[0]) or is_bom(at, end)):
        at += 1 if is_gap(at[0]) else 3
    return at


cdef inline int64_t number_at(const uint8_t* at) noexcept nogil:
    cdef int64_t number = 0
    while c'0' <= at[0] <= c'9' and number < 100_000_000:
        number = 10 * number + at[0] - c'0'
        at += 1
    return number
