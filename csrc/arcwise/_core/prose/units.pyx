"""Reads text as units: grapheme clusters (Unicode Standard Annex 29) and runs of white space.

A unit's value is the sum of those of its decomposed code points, so that every normal form has the same.
"""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from arcwise._core.text.lines cimport is_line_end, next_line

import unicodedata

import numpy as np
import xxhash

cdef enum Role:
    UNSEEN
    BASE
    BLANK
    INVISIBLE  # part of a unit beside it, or else white space
    EXTENDING
    EMOJI_STYLE  # extends, and makes an emoji of the unit
    JOINER  # extends, and so does an emoji after it
    LINKER  # extends, and so does a letter or digit after it
    FLAG_HALF

cdef enum:
    N_POINTS = 0x110000
    REPLACEMENT = 0xFFFD
    LONGEST_CLUSTER = 256  # bytes
    BASE_OF_HASH = 0x2F0B4C47

cdef uint64_t characters[N_POINTS]  # value << 16 | kind << 8 | role, filled on first sight

FOLDED = str.maketrans(dict.fromkeys("‘’‚‛ʼ", "'") | dict.fromkeys("“”„‟", '"') | dict.fromkeys("‐‑", "-"))
STOP_NAMES = ("FULL STOP", "QUESTION MARK", "EXCLAMATION MARK", "DANDA", "ELLIPSIS", "SIGN SECTION", "SIGN KHAN")
KINDS = {"Ll": LOWER, "Lu": UPPER, "Lt": UPPER, "Nd": DIGIT, "Pd": DASH, "Ps": OPEN, "Pe": CLOSE}
LINKERS = {0x94D, 0x9CD, 0xACD, 0xB4D, 0xC4D, 0xD4D, *range(0x600, 0x606), 0x6DD, 0x70F, 0x890, 0x891, 0x8E2, 0xD4E}
EXTENDERS = {0xE33, 0xEB3, 0xFF9E, 0xFF9F, *range(0x1160, 0x1200), *range(0xD7B0, 0xD800), *range(0x1F3FB, 0x1F400)}


def kind_of(str character) -> Kind:
    """Of a character that is no white space. Any caseless script is CASELESS."""
    character = character.translate(FOLDED)
    category, name, point = unicodedata.category(character), unicodedata.name(character, ""), ord(character)
    if 0x1F000 <= point < 0x1FC00 or category == "So" and (0x2300 <= point < 0x2400 or 0x25A0 <= point < 0x2C00):
        return EMOJI
    if category in KINDS:
        return KINDS[category]
    if category[0] in "LM":
        return CASELESS
    if category[0] != "P":
        return SYMBOL
    if "QUOTATION" in name or character == "'":
        return QUOTE
    if name.startswith("INVERTED"):
        return OPEN
    if name.endswith(STOP_NAMES):
        return STOP
    return PAUSE if name.endswith(("COMMA", "COLON")) else PUNCTUATION


cdef uint64_t describe(uint32_t point) except 0:
    character = chr(point)
    parts = unicodedata.normalize("NFD", character)
    category, kind, role = unicodedata.category(character), int(kind_of(parts[0])), BASE
    if character.isspace() or category == "Cc" or point == 0xFEFF:
        role = BLANK
    elif point in (0x200D, 0xFE0F, 0x20E3):
        role = JOINER if point == 0x200D else EMOJI_STYLE
    elif point in LINKERS:
        role = LINKER
    elif category[0] == "M" or point in EXTENDERS:
        role = EXTENDING
    elif category == "Cf":
        role = INVISIBLE
    elif 0x1F1E6 <= point <= 0x1F1FF:
        role = FLAG_HALF
    if kind == CASELESS:
        kind += xxhash.xxh32_intdigest(unicodedata.name(parts[0], "").partition(" ")[0].encode()) % N_SCRIPTS
    spelling = "" if category == "Cf" else "0" if kind == DIGIT else parts.translate(FOLDED).lower()
    value = sum([xxhash.xxh32_intdigest(part.encode(errors="replace")) for part in spelling]) % 2**32
    characters[point] = value << 16 | kind << 8 | role
    return characters[point]


cdef int32_t decode(const uint8_t* at, const uint8_t* end, uint32_t* point) noexcept nogil:
    """The size of the code point here. A bad byte is one of its own, for the scanner to report."""
    cdef int32_t size = 1 if at[0] < 0x80 else 2 if at[0] < 0xE0 else 3 if at[0] < 0xF0 else 4, i
    cdef uint32_t value = at[0] & (0x7F if size == 1 else 0x7F >> size)
    point[0] = REPLACEMENT
    if size > end - at or 0x80 <= at[0] < 0xC2 or at[0] > 0xF4:
        return 1
    for i in range(1, size):
        if at[i] & 0xC0 != 0x80:
            return 1
        value = value << 6 | at[i] & 0x3F
    if value >= N_POINTS or size > 2 and value < (0x800 if size == 3 else 0x10000):
        return 1
    point[0] = value
    return size


cdef inline int32_t look_up(const uint8_t* at, const uint8_t* end, uint64_t* character) except 0 nogil:
    cdef uint32_t point = at[0]
    cdef int32_t size = 1 if point < 0x80 else decode(at, end, &point)
    character[0] = characters[point]
    if character[0] == UNSEEN:
        with gil:
            character[0] = describe(point)
    return size


cdef inline bint is_unseen_mark(uint8_t role) noexcept nogil:
    return role == INVISIBLE or role == JOINER


cdef const uint8_t* skip_space(const uint8_t* at, const uint8_t* end) except NULL nogil:
    """Invisible characters count as white space unless a word follows them at once."""
    cdef const uint8_t* ahead = at
    cdef uint64_t character
    cdef int32_t size
    while ahead < end:
        size = look_up(ahead, end, &character)
        if <uint8_t>character != BLANK and not is_unseen_mark(<uint8_t>character):
            return at if ahead - at < LONGEST_CLUSTER // 2 else ahead
        ahead += size
        if <uint8_t>character == BLANK:
            at = ahead
    return end


cdef const uint8_t* after_line_ends(const uint8_t* at, const uint8_t* end, int32_t n) noexcept nogil:
    """Where the n-th line of some white space ends, or NULL."""
    while at < end:
        if not is_line_end(at[0]):
            at += 1
            continue
        at, n = next_line(at, end), n - 1
        if n == 0:
            return at
    return NULL


cdef object as_array(const void* data, size_t size, dtype):
    return np.frombuffer(bytearray((<const char*>data)[:size * np.dtype(dtype).itemsize]), dtype)


@cython.final
cdef class Units:
    """A paragraph ends after `n_line_ends` of them in one run of white space, and at each of `ends`."""

    def __init__(self, const uint8_t[::1] text, const int32_t[::1] ends, int32_t n_line_ends=2):
        cdef int32_t i, start = 0
        if not np.array_equal(np.sort(np.clip(ends, 0, text.shape[0])), ends):
            raise ValueError("the documents do not fit the text")
        self.text, self.powers[0] = text, 1
        for i in range(LONGEST_HASHED):
            self.powers[i + 1] = self.powers[i] * <uint32_t>BASE_OF_HASH
        with nogil:
            self.offsets.resize(text.shape[0] + 1)
            self.kinds.resize(text.shape[0] + 1)
            self.prefixes.resize(text.shape[0] + 1)
            self.add_margin(0)
            for i in range(ends.shape[0]):
                if start < ends[i]:
                    self.read(&text[0], start, ends[i], n_line_ends)
                start = ends[i]
            self.offsets[self.size] = start

    cdef int32_t add(self, int32_t offset, uint8_t kind, uint32_t value) noexcept nogil:
        self.offsets[self.size], self.kinds[self.size] = offset, kind
        self.prefixes[self.size + 1] = self.prefixes[self.size] * <uint32_t>BASE_OF_HASH + value
        self.size += 1
        return 0

    cdef int add_margin(self, int32_t offset) except -1 nogil:
        """Other units have a byte each at least, and so have room already."""
        self.offsets.resize(self.offsets.size() + MARGIN)
        self.kinds.resize(self.offsets.size())
        self.prefixes.resize(self.offsets.size())
        for _ in range(MARGIN):
            self.add(offset, EDGE, 1)
        return 0

    cdef int read(self, const uint8_t* text, int32_t start, int32_t stop, int32_t n_line_ends) except -1 nogil:
        cdef const uint8_t* end = text + stop
        cdef const uint8_t* at = skip_space(text + start, end)
        cdef const uint8_t* first
        cdef uint64_t character
        cdef uint32_t value
        cdef uint8_t kind, role, own
        cdef int32_t size
        while at < end:
            first = at
            if c" " < at[0] < 0x7F and end - at > 1 and at[1] < 0x80:
                character = characters[at[0]]
                self.add(at - text, <uint8_t>(character >> 8), character >> 16)
                at += 1
                continue
            if at[0] == c" " and end - at > 1 and c" " < at[1] < 0x7F:
                self.add(at - text, SPACE, 2)
                at += 1
                continue
            at += look_up(at, end, &character)
            role, kind, value = <uint8_t>character, <uint8_t>(character >> 8), character >> 16
            if role == BLANK:
                at = skip_space(first, end)
                if at == end:
                    return self.add_margin(first - text)
                if after_line_ends(first, at, n_line_ends):
                    self.add_margin(first - text)
                else:
                    self.add(first - text, SPACE, 2)
                continue
            role = UNSEEN if is_unseen_mark(role) else role  # until the unit's base comes
            while at < end and at - first < LONGEST_CLUSTER:
                size = look_up(at, end, &character)
                own = <uint8_t>character
                if own == BLANK or not (
                    role == UNSEEN
                    or own != BASE and own != FLAG_HALF
                    or role == FLAG_HALF == own
                    or role == JOINER and <uint8_t>(character >> 8) in (<uint8_t>EMOJI, <uint8_t>SYMBOL)
                    or role == LINKER and <uint8_t>(character >> 8) >= DIGIT
                ):
                    break
                at, value = at + size, value + (character >> 16)
                kind = <uint8_t>EMOJI if own == EMOJI_STYLE else <uint8_t>(character >> 8) if role == UNSEEN else kind
                if not (role == UNSEEN and is_unseen_mark(own) or role == LINKER and own != BASE):
                    role = BASE if role == FLAG_HALF == own else own
            if role == UNSEEN and self.kinds[self.size - 1] > SPACE:
                continue  # the rest of an overlong cluster, which would be a word that no one can see
            self.add(first - text, kind, value)
        return self.add_margin(stop) if self.kinds[self.size - 1] != EDGE else 0

    @property
    def starts(self):
        """Of each unit in the text, then the text's end."""
        return as_array(self.offsets.data(), self.size + 1, np.int32)

    @property
    def classes(self):
        return as_array(self.kinds.data(), self.size, np.uint8)

    def hashes(self, const int32_t[:, ::1] spans):
        """Of each (first unit, end)."""
        result = np.empty(spans.shape[0], np.uint32)
        cdef uint32_t[::1] values = result
        cdef Py_ssize_t i
        for i in range(spans.shape[0]):
            if not 0 <= spans[i, 0] <= spans[i, 1] <= self.size:
                raise ValueError("a span lies outside the text")
            values[i] = hash_of(self, spans[i, 0], spans[i, 1])
        return result

    def measure(self):
        """The number of units in a text of one paragraph, and their `sum_of`."""
        cdef int32_t end = max(self.size - MARGIN, <int32_t>MARGIN)
        return end - MARGIN, sum_of(self, MARGIN, end)

    def locate(self, spans):
        """Spans of units as spans of bytes."""
        return np.asarray(<int32_t[:self.size + 1]>self.offsets.data())[spans]


def next_word(const uint8_t[::1] text, Py_ssize_t start):
    """Where the white space ends that is at `start`, or the text's size. A code point that `start` cuts is skipped."""
    cdef Py_ssize_t size = text.shape[0], stop = min(start + 3, size)
    while 0 < start < stop and text[start] & 0xC0 == 0x80:
        start += 1
    return size if start >= size else skip_space(&text[start], &text[0] + size) - &text[0]


def last_paragraph(const uint8_t[::1] text, Py_ssize_t first_word, Py_ssize_t stop, int32_t n_line_ends):
    """Where the last paragraph ends between a word and `stop`, or 0."""
    cdef const uint8_t* at
    cdef const uint8_t* found
    cdef const uint8_t* end
    cdef uint64_t character
    cdef Py_ssize_t place = min(stop, text.shape[0])
    if place <= first_word:
        return 0
    end = &text[0] + place
    while place > first_word:
        place -= 1
        if not is_line_end(text[place]):
            continue
        while place > first_word:  # back to the start of this white space
            at = &text[place - 1]
            while at > &text[first_word] and at[0] & 0xC0 == 0x80 and &text[place] - at < 4:
                at -= 1
            if at + look_up(at, end, &character) != &text[place]:
                break
            if <uint8_t>character != BLANK and not is_unseen_mark(<uint8_t>character):
                break
            place = at - &text[0]
        found = after_line_ends(&text[place], skip_space(&text[place], end), n_line_ends)
        if found:
            return found - &text[0]
    return 0


for _point in range(0x80):
    describe(_point)
