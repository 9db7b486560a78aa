"""Rebuilds running text from the forms and spacing of ten-column text."""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memchr, memcmp, strlen
from libcpp.string cimport string
from libcpp.vector cimport vector

from arcwise._core.prose.units cimport as_array
from arcwise._core.text.batch cimport Span
from arcwise._core.text.bytescan cimport Line, split_line
from arcwise._core.text.cells cimport cell_end
from arcwise._core.text.lines cimport N_TABS, number_at, skip_margin, space_size

import numpy as np

cpdef enum Style:
    RAW  # with the spacing as recorded, and a blank line before each paragraph that records none
    LINES  # a sentence a line
    WORDS  # and a space between all its words

cdef enum Owed:  # after the last token
    NOTHING
    NO_SPACE
    A_SPACE


cdef inline bint starts_with(const uint8_t* at, const uint8_t* end, const char* key) noexcept nogil:
    return <size_t>(end - at) >= strlen(key) and memcmp(at, key, strlen(key)) == 0


cdef Span find_item(const uint8_t* at, const uint8_t* end, const char* key) noexcept nogil:
    """What follows `key` in the item of MISC that starts with it; NULL if none does."""
    cdef const uint8_t* bar
    while end - at > 1:
        bar = <const uint8_t*>memchr(at, c"|", end - at)
        bar = bar if bar else end
        if starts_with(at, bar, key):
            return Span(at + strlen(key), bar - at - strlen(key))
        at = bar + 1
    return Span(NULL, 0)


cdef inline Span find_spaces(const uint8_t* at, const uint8_t* end, const char* key) noexcept nogil:
    """A word is no white space, but a slip such as `SpacesAfter=No`."""
    cdef Span value = find_item(at, end, key)
    return Span(NULL, 0) if value.size and <uint8_t>((value.data[0] | 32) - c"a") < 26 else value


cdef inline bint is_hex(Span text, int32_t at) noexcept nogil:
    return at < text.size and text.data[at] in b"0123456789abcdefABCDEF"


cdef int put_unescaped(string& out, Span text) except -1 nogil:
    cdef int32_t at = 0, n_digits
    cdef uint32_t point
    cdef uint8_t byte
    cdef const char* letters = b"snrtp\\"
    cdef const char* found
    while at < text.size:
        byte = text.data[at + 1] if text.data[at] == c"\\" and at + 1 < text.size else 1
        found, point, n_digits = <const char*>memchr(letters, byte, 6), 0, 0
        while byte == c"u" and n_digits < 4 and is_hex(text, at + 2 + n_digits):
            point, n_digits = point << 4 | (text.data[at + 2 + n_digits] | 32) % 39 - 9 & 15, n_digits + 1
        if found:
            out.push_back((<const char*>b" \n\r\t|\\")[found - letters])
        elif n_digits < 4 or 0xD800 <= point < 0xE000:
            out.push_back(text.data[at])
        else:
            out.push_back(point if point < 0x80 else 0xC0 | point >> 6 if point < 0x800 else 0xE0 | point >> 12)
            if point >= 0x800:
                out.push_back(0x80 | point >> 6 & 0x3F)
            if point >= 0x80:
                out.push_back(0x80 | point & 0x3F)
        at += 2 if found else 1 if n_digits < 4 or 0xD800 <= point < 0xE000 else 6
    return 0


@cython.final
cdef class Rebuilder:
    """Takes whole sentences, in as many calls as it likes. Of a sentence's k best trees, it takes the first."""

    cdef Style style
    cdef Owed owed
    cdef string out
    cdef vector[int32_t] spans
    cdef readonly bint has_spacing  # did any token record its own?

    def __init__(self, Style style):
        self.style = style

    def add(self, bytes text):
        """The sentences' text, and for each word the bytes where its token starts and ends."""
        cdef const uint8_t* at = text
        cdef const uint8_t* end = at + len(text)
        cdef const uint8_t* key
        cdef bint opens_paragraph = False, is_repeated = False
        cdef int32_t covered = 0, word, n_words = 0, last_size = 0, i
        cdef Line line
        self.out.clear()
        self.spans.clear()
        with nogil:
            while at < end:
                split_line(at, end, &line)
                if line.size == 0:
                    if self.style != RAW and n_words:
                        self.out.push_back(c"\n")
                        self.owed = NOTHING
                    for i in range(2 * last_size * is_repeated):
                        word = self.spans[self.spans.size() - 2 * last_size]
                        self.spans.push_back(word)
                    last_size = last_size if is_repeated else n_words
                    is_repeated = opens_paragraph = covered = n_words = 0
                elif at[0] == c"#":
                    key = skip_margin(at + 1, at + line.size)
                    opens_paragraph |= starts_with(key, end, b"newpar") or starts_with(key, end, b"newdoc")
                    is_repeated |= starts_with(key, end, b"rank = ") and number_at(key + 7) > 1 and (
                        starts_with(at + line.size, end, b"\n# score = ")
                    )
                elif line.n_tabs >= N_TABS and not is_repeated and not memchr(at, c".", line.tabs[0]):
                    key, word = <const uint8_t*>memchr(at, c"-", line.tabs[0]), number_at(at)
                    if key == NULL if self.style == WORDS else word > covered:
                        covered = min(number_at(key + 1), word + (end - at)) if key else word
                        self.put_token(at, &line, opens_paragraph, covered - word + 1)
                        opens_paragraph, n_words = False, covered
                at += line.size + 1
        return <bytes>self.out, as_array(self.spans.data(), self.spans.size(), np.int32).reshape(-1, 2)

    def finish(self):
        return b"\n" if self.owed == A_SPACE else b""

    cdef int put_token(self, const uint8_t* at, Line* line, bint opens_paragraph, int32_t n_words) except -1 nogil:
        cdef const uint8_t* misc = at + line.tabs[N_TABS - 1] + 1
        cdef const uint8_t* end = at + cell_end(at, line, N_TABS)
        cdef Span form = Span(at + line.tabs[0] + 1, line.tabs[1] - line.tabs[0] - 1), spelled = Span(NULL, 0)
        cdef Span after = find_spaces(misc, end, b"SpacesAfter=")
        cdef bint is_glued = find_item(misc, end, b"SpaceAfter=No").data != NULL or after.data and not after.size
        cdef int32_t start, i = 0, n_spaces
        if self.owed != NOTHING and (opens_paragraph or self.owed == A_SPACE):
            self.out.append(<const char*>b"\n\n" if opens_paragraph else <const char*>b" ")
        if self.style == RAW:
            put_unescaped(self.out, find_spaces(misc, end, b"SpacesBefore="))
            spelled = find_item(misc, end, b"SpacesInToken=")
        start = self.out.size()
        if spelled.data:
            put_unescaped(self.out, spelled)
        elif self.style == WORDS:  # an underscore keeps a word with spaces whole
            while i < form.size:
                n_spaces = space_size(form.data + i, form.data + form.size)
                self.out.push_back(c"_" if n_spaces else form.data[i])
                i += max(n_spaces, 1)
        else:
            self.out.append(<const char*>form.data, form.size)
        for _ in range(n_words):
            self.spans.push_back(start)
            self.spans.push_back(self.out.size())
        self.has_spacing |= is_glued or after.data != NULL
        self.owed = NO_SPACE if is_glued and self.style != WORDS else A_SPACE
        if self.style == RAW and after.data:
            put_unescaped(self.out, after)
            self.owed = NOTHING
        return 0
