"""Writes tokens as CoNLL-U that keeps all the white space around them."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.stdio cimport snprintf
from libc.string cimport memcpy, strlen
from libcpp.string cimport string
from libcpp.vector cimport vector

from arcwise._core.prose.units cimport SPACE, Units, after_line_ends, as_array, decode
from arcwise._core.text.lines cimport is_line_end, next_line
from arcwise._core.text.origins cimport MOST_ROWS

import numpy as np

cdef enum:
    MOST_GROWTH = 8  # of a byte: once in the text, and escaped
    LINE_ROOM = 256  # for all of a line but the text's own characters


@cython.final
cdef class Writer:
    """See `write_tokens`."""

    cdef Units units
    cdef const uint8_t* text
    cdef const int32_t* offsets
    cdef const int32_t[:, ::1] spans
    cdef vector[string] expansions
    cdef const int32_t[::1] expanded
    cdef int32_t n_expanded, n_line_ends
    cdef bint has_ranges
    cdef string heading, id_prefix, last_space
    cdef char[::1] storage
    cdef char* out
    cdef char* limit
    cdef vector[int64_t] line_map
    cdef int64_t written_line
    cdef int32_t counted  # the bytes that the next three stand after
    cdef int64_t line, offset, line_offset

    cdef inline int reserve(self, size_t size) except -1 nogil:
        return self.grow(size) if <size_t>(self.limit - self.out) < size else 0

    cdef int grow(self, size_t size) except -1 with gil:
        cdef size_t used = self.out - &self.storage[0]
        self.storage = np.concatenate([self.storage[:used], np.empty(used + size, np.int8)])
        self.out, self.limit = &self.storage[used], &self.storage[0] + self.storage.shape[0]
        return 0

    cdef inline void put(self, const void* text, size_t size) noexcept nogil:
        memcpy(self.out, text, size)
        self.out += size

    cdef inline void say(self, const char* text) noexcept nogil:
        self.put(text, strlen(text))

    cdef inline void put_number(self, int64_t number) noexcept nogil:
        cdef int32_t n_digits = 1, i
        cdef int64_t bound = 10
        while number >= bound:
            n_digits, bound = n_digits + 1, bound * 10
        for i in range(n_digits - 1, -1, -1):
            self.out[i], number = c"0" + number % 10, number // 10
        self.out += n_digits

    cdef void put_escaped(self, int32_t start, int32_t stop, bint is_space) noexcept nogil:
        cdef uint32_t point
        cdef int32_t size
        while start < stop:
            size = decode(self.text + start, self.text + stop, &point)
            if point in (c" ", c"\n", c"\r", c"\t", c"|", c"\\"):
                self.say(b"\\s" if point == c" " else b"\\n" if point == c"\n" else b"\\r" if point == c"\r" else
                         b"\\t" if point == c"\t" else b"\\p" if point == c"|" else b"\\\\")
            elif is_space and point <= 0xFFFF:
                self.out += snprintf(self.out, 8, b"\\u%04X", point)
            else:
                self.put(self.text + start, size)
            start += size

    cdef inline bint put_units(self, int32_t first, int32_t end, bint is_escaped) noexcept nogil:
        """With one space for any white space, unless it is escaped. Tells whether some was not one space."""
        cdef int32_t unit, start = self.offsets[first]
        cdef bint is_odd = False
        for unit in range(first, end):
            if is_escaped:
                self.put_escaped(self.offsets[unit], self.offsets[unit + 1], self.units.kinds[unit] == SPACE)
            elif self.units.kinds[unit] == SPACE and not self.is_one_space(self.offsets[unit], self.offsets[unit + 1]):
                self.put(self.text + start, self.offsets[unit] - start)
                self.say(b" ")
                start, is_odd = self.offsets[unit + 1], True
        if not is_escaped:
            self.put(self.text + start, self.offsets[end] - start)
        return is_odd

    cdef inline bint is_one_space(self, int32_t start, int32_t stop) noexcept nogil:
        return stop == start + 1 and self.text[start] == c" "

    cdef void count_to(self, int32_t stop) noexcept nogil:
        cdef int32_t at = self.counted, size
        while at < stop:
            if is_line_end(self.text[at]):
                size = next_line(self.text + at, self.text + stop) - self.text - at
                at, self.offset, self.line = at + size, self.offset + size, self.line + 1
                self.line_offset = self.offset
            else:
                self.offset += self.text[at] & 0xC0 != 0x80
                at += 1
        self.counted = at

    cdef inline void start_item(self, const char* misc, const char* name) noexcept nogil:
        if self.out != misc:
            self.say(b"|")
        self.say(name)

    cdef int put_token(self, int32_t token, int32_t* n_words, int32_t before, int32_t after, bint is_last, bint is_odd
                       ) except -1 nogil:
        """Its white space reaches from `before` to `after`."""
        cdef int32_t start = self.offsets[self.spans[token, 0]], stop = self.offsets[self.spans[token, 1]], size = 0
        cdef const char* words = NULL
        cdef char byte
        if self.n_expanded < self.expanded.shape[0] and self.expanded[self.n_expanded] == token:
            words = self.expansions[self.n_expanded].c_str()
            for byte in self.expansions[self.n_expanded]:
                size += byte == c"\t"
            self.n_expanded += 1
        self.reserve(MOST_GROWTH * (after - before) + (size + 1) * LINE_ROOM + (strlen(words) if words else 0))
        self.put_number(n_words[0] + 1)
        if words:
            self.say(b"-")
            self.put_number(n_words[0] + size)
        self.say(b"\t")
        if is_odd:
            is_odd = self.put_units(self.spans[token, 0], self.spans[token, 1], False)
        else:
            self.put(self.text + start, stop - start)
        self.say(b"\t_\t_\t_\t_\t_\t_\t_\t")
        cdef const char* misc = self.out
        if stop == after:
            self.say(self.last_space.c_str() if is_last else <const char*>b"SpaceAfter=No")
        elif is_last or not self.is_one_space(stop, after):
            self.say(b"SpacesAfter=")
            self.put_escaped(stop, after, True)
        if before < start:
            self.start_item(misc, b"SpacesBefore=")
            self.put_escaped(before, start, True)
        if is_odd:
            self.start_item(misc, b"SpacesInToken=")
            self.put_units(self.spans[token, 0], self.spans[token, 1], True)
        if self.has_ranges:
            self.start_item(misc, b"TokenRange=")
            self.count_to(start)
            self.put_number(self.offset)
            self.say(b":")
            self.count_to(stop)
            self.put_number(self.offset)
        if self.out == misc:
            self.say(b"_")
        self.say(b"\n")
        self.written_line += size + 1
        n_words[0] += not words
        for _ in range(size):
            n_words[0] += 1
            self.put_number(n_words[0])
            self.say(b"\t")
            while words[0] != c"\t":
                self.put(words, 1)
                words += 1
            words += 1
            self.say(b"\t_\t_\t_\t_\t_\t_\t_\t_\n")
        return 0

    cdef int put_document(self, int32_t first, int32_t end, const uint8_t* is_end, int32_t before, int32_t stop,
                          bint opens_document, bint opens_paragraph, bint is_whole) except -1 nogil:
        """The tokens from `first` to `end`, which with their white space are the bytes from `before` to `stop`."""
        cdef int32_t token, last, after, start, n_words
        cdef const uint8_t* found
        cdef bint is_odd
        while first < end:
            last, n_words, start = first, 0, self.offsets[self.spans[first, 0]]
            while last + 1 < end and not is_end[last]:
                last += 1
            self.count_to(start)
            self.line_map.push_back(self.written_line)
            self.line_map.push_back(self.line)
            self.reserve(self.offsets[self.spans[last, 1]] - start + LINE_ROOM + self.heading.size())
            if self.n_line_ends == 1:
                opens_paragraph = opens_document or after_line_ends(self.text + before, self.text + start, 1) != NULL
            if opens_document:
                self.say(self.heading.c_str())
            if opens_paragraph:
                self.say(b"# newpar\n")
            self.say(b"# sent_id = ")
            self.say(self.id_prefix.c_str())
            self.put_number(self.line)
            if self.n_line_ends > 1:
                self.say(b":")
                self.put_number(self.offset - self.line_offset + 1)
            self.say(b"\n# text = ")
            is_odd = self.put_units(self.spans[first, 0], self.spans[last, 1], False)
            self.say(b"\n")
            self.written_line += 3 + opens_document + opens_paragraph
            opens_document = opens_paragraph = False
            for token in range(first, last + 1):
                after = self.offsets[self.spans[token + 1, 0]] if token + 1 < end else stop
                if token == last and token + 1 < end:
                    start = self.offsets[self.spans[token, 1]]
                    found = after_line_ends(self.text + start, self.text + after, self.n_line_ends)
                    opens_paragraph = found != NULL
                    after = found - self.text if found else after
                self.put_token(token, &n_words, before, after, is_whole and token + 1 == end, is_odd)
                before = after
            self.say(b"\n")
            self.count_to(self.offsets[self.spans[last, 1]])
            self.line_map.push_back(min(self.line, self.line_map.back() + MOST_ROWS - 1))
            first = last + 1
        return 0


def write_tokens(Units units not None, const int32_t[:, ::1] spans, const uint8_t[::1] is_end,
                 const int32_t[::1] expanded, expansions, const int32_t[::1] ends, int64_t line, place,
                 int32_t n_line_ends, bint has_ranges):
    """The CoNLL-U, its line map, and the number of sentences up to each document's end.

    `spans` are those of `Gaps.cut`, and `ends` those of the units. The tokens in `expanded` are several words, each
    with a tab after it. Every document is on `line` at `place`, an `arcwise.treebank.blocks.Place`.
    """
    cdef Writer writer = Writer()
    cdef const uint8_t[::1] text = units.text
    cdef int32_t first = 0, end = 0, document, before = 0
    cdef int64_t offset = place.offset, line_offset = place.offset - place.column
    cdef bint opens_document = place.offset == 0, opens_paragraph = place.opens_paragraph, is_whole = place.is_last
    counts = np.zeros(ends.shape[0], np.int32)
    cdef int32_t[::1] n_sentences = counts
    if is_end.shape[0] != spans.shape[0] or expanded.shape[0] != len(expansions):
        raise ValueError("expected a decision for each token")
    writer.storage = np.empty(3 * text.shape[0] + 48 * spans.shape[0] + LINE_ROOM, np.int8)
    writer.out = &writer.storage[0]
    writer.limit = writer.out + writer.storage.shape[0]
    writer.units, writer.offsets, writer.spans = units, units.offsets.data(), spans
    writer.expanded, writer.expansions = expanded, expansions
    writer.n_line_ends, writer.has_ranges, writer.written_line = n_line_ends, has_ranges, line
    writer.heading, writer.id_prefix = place.heading.encode(), place.id_prefix.encode()
    # The validator refuses SpaceAfter=No before another document.
    writer.last_space = b"SpacesAfter=" if place.is_followed else b"SpaceAfter=No"
    with nogil:
        for document in range(ends.shape[0] if spans.shape[0] else 0):
            while end < spans.shape[0] and writer.offsets[spans[end, 0]] < ends[document]:
                end += 1
            writer.text, writer.counted = &text[0], before
            writer.line, writer.offset, writer.line_offset = line, offset, line_offset
            writer.put_document(first, end, &is_end[0], before, ends[document], opens_document, opens_paragraph, is_whole)
            n_sentences[document], first, before = writer.line_map.size() // 3, end, ends[document]
    line_map = as_array(writer.line_map.data(), writer.line_map.size(), np.int64).reshape(-1, 3)
    return (&writer.storage[0])[:writer.out - &writer.storage[0]], line_map, counts
