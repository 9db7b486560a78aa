from libc.stdint cimport int32_t, uint8_t, uint32_t
from libcpp.vector cimport vector

cpdef enum Kind:
    EDGE  # of a paragraph
    SPACE
    EMOJI
    STOP
    PAUSE
    QUOTE
    OPEN
    CLOSE
    DASH
    PUNCTUATION
    SYMBOL
    DIGIT
    LOWER
    UPPER
    CASELESS  # the first of N_SCRIPTS kinds

cdef enum:
    N_SCRIPTS = 64 - CASELESS
    MARGIN = 4  # EDGE units on each side of a paragraph, so that no context reaches into the next
    LONGEST_HASHED = 64
    LONGEST_SHAPE = 16
    LONGEST_TOKEN = 2048  # bytes


cdef class Units:
    cdef readonly object text
    cdef int32_t size
    cdef vector[int32_t] offsets  # where each starts in the text, then its end
    cdef vector[uint8_t] kinds
    cdef vector[uint32_t] prefixes  # the hash of all units before each
    cdef uint32_t powers[LONGEST_HASHED + 1]
    cdef int32_t add(self, int32_t offset, uint8_t kind, uint32_t value) noexcept nogil
    cdef int add_margin(self, int32_t offset) except -1 nogil
    cdef int read(self, const uint8_t* text, int32_t start, int32_t stop, int32_t n_line_ends) except -1 nogil


cdef int32_t decode(const uint8_t* at, const uint8_t* end, uint32_t* point) noexcept nogil
cdef const uint8_t* after_line_ends(const uint8_t* at, const uint8_t* end, int32_t n) noexcept nogil
cdef object as_array(const void* data, size_t size, dtype)


cdef inline uint32_t sum_of(Units units, int32_t start, int32_t stop) noexcept nogil:
    """A polynomial in the units' values, so that those of two spans give that of both together."""
    start = max(start, stop - LONGEST_HASHED)
    return units.prefixes[stop] - units.prefixes[start] * units.powers[stop - start]


cdef inline uint32_t scrambled(uint32_t value) noexcept nogil:
    value *= 0x9E3779B1u
    return value ^ value >> 15


cdef inline uint32_t hash_of(Units units, int32_t start, int32_t stop) noexcept nogil:
    """The same for any case, digits, Unicode normal form, and style of quotes."""
    return scrambled(sum_of(units, start, stop))


cdef inline uint32_t shape_of(Units units, int32_t start, int32_t stop) noexcept nogil:
    """The runs of each kind of letter and of digits, and the other characters themselves."""
    cdef uint32_t shape = 7, last = 0, own
    cdef int32_t unit
    for unit in range(start, min(stop, start + LONGEST_SHAPE)):
        own = units.kinds[unit] if units.kinds[unit] >= DIGIT else hash_of(units, unit, unit + 1)
        shape = shape if own == last else (shape ^ own) * 0x01000193u
        last = own
    return shape


cdef inline uint32_t bin_of(int32_t number) noexcept nogil:
    """0 to 4 as they are, then ever wider bins up to 10."""
    return min(number, 4) + (number > 4) + (number > 6) + (number > 9) + (number > 14) + (number > 22) + (number > 39)
