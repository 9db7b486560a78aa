"""Splices new columns, MISC attributes and comments into a batch's text."""

cimport cython
from libc.math cimport fabs, isfinite, llround
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcmp, memcpy
from libcpp.string cimport string
from libcpp.vector cimport vector

from arcwise._core.text.batch cimport (
    DEPREL, DEPS, HEAD, MISC, N_OFFSETS, PADDING, Batch, Sentence, Span, field_of
)
from arcwise._core.text.bytescan cimport copy_loosely, may_hold_pair
from arcwise._core.text.cells cimport put_number

from collections import namedtuple

import numpy as np

Strings = namedtuple("Strings", ["codes", "names"], module=__name__)
Strings.__doc__ = "A column of text: int32 codes into `names`."
Column = np.ndarray | Strings

cdef enum:
    NUMBER_BYTES = 24  # room for any number that is written

cdef struct Replacement:
    int field
    const int32_t* values
    const uint8_t* names  # joined and padded; NULL for a column of numbers
    const int64_t* name_starts


cdef inline uint8_t* put(uint8_t* out, uint8_t byte) noexcept nogil:
    out[0] = byte
    return out + 1


cpdef enum:
    UNCHANGED = -9  # as a value, in any column but MISC: keep the cell


cdef inline uint8_t* put_decimal(uint8_t* out, double value) noexcept nogil:
    """Three decimals, whatever the locale."""
    cdef uint64_t thousandths = llround(min(fabs(value), 1e15) * 1000)
    if value < 0 and thousandths:
        out = put(out, c'-')
    out = put_number(out, thousandths // 1000)
    put_number(out, 1000 + thousandths % 1000)
    out[0] = c'.'
    return out + 4


cdef inline uint8_t* put_value(uint8_t* out, const Replacement* column, Py_ssize_t row) noexcept nogil:
    cdef int32_t value = column.values[row]
    if value < 0:
        return put(out, c'_')
    if column.names == NULL:
        return put_number(out, value)
    cdef const int64_t* start = column.name_starts + value
    return copy_loosely(out, column.names + start[0], start[1] - start[0])


cdef inline const uint8_t* find(const uint8_t* at, const uint8_t* end, uint8_t byte) noexcept nogil:
    cdef const uint8_t* found = <const uint8_t*>memchr(at, byte, end - at)
    return found if found else end


cdef inline bint is_number(Span text) noexcept nogil:
    cdef int32_t i
    for i in reversed(range(text.size)):  # DEPS starts with digits too
        if not c'0' <= text.data[i] <= c'9':
            return False
    return True


@cython.final
cdef class Writer:
    cdef Batch batch
    cdef vector[uint8_t] storage
    cdef size_t size
    cdef vector[Replacement] columns  # left to right, without MISC
    cdef Replacement new_misc  # `values` is NULL if there is none
    cdef bint blanks_deps  # and removes empty nodes, and CoNLL-X's PHEAD and PDEPREL
    cdef bint blanks_word_deps
    cdef vector[string] dropped  # "Name=" of the attributes to remove, starting with those to add
    cdef vector[const float*] attributes
    cdef size_t growth  # the most that a line can grow
    cdef uint8_t scratch[NUMBER_BYTES + PADDING]  # for a MISC that stands in no padded text
    cdef list borrowed  # owners of the arrays and names pointed to

    def __cinit__(self, Batch batch):
        self.batch = batch
        self.borrowed = []
        self.growth = 2

    cdef int add_column(self, int field, column, Py_ssize_t n_rows) except -1:
        cdef Replacement replacement = Replacement(field, NULL, NULL, NULL)
        cdef const int64_t[::1] name_starts
        cdef bytes joined
        if not 0 <= field <= <int>MISC:
            raise ValueError(f"no field {field}")
        codes, names = column if isinstance(column, tuple) else (column, None)
        codes = np.ascontiguousarray(codes, np.int32)
        cdef const int32_t[::1] values = codes
        if values.shape[0] != n_rows:
            raise ValueError(f"{values.shape[0]} values for {n_rows} words")
        if n_rows == 0:
            return 0
        replacement.values = &values[0]
        self.borrowed.append(codes)
        self.growth += NUMBER_BYTES
        if names is not None:
            encoded = [name.encode() or b"_" for name in names]
            joined = b"".join(encoded) + bytes(PADDING)
            if b"\t" in joined or b"\n" in joined or b"\r" in joined:
                raise ValueError("a cell cannot hold a tab or a line end")
            if codes.max() >= len(encoded):
                raise ValueError(f"code {codes.max()} with {len(encoded)} names")
            sizes = [0, *map(len, encoded)]
            name_starts = starts = np.cumsum(sizes, dtype=np.int64)
            replacement.names, replacement.name_starts = joined, &name_starts[0]
            self.borrowed += [joined, starts]
            self.growth += max(sizes)
        if field == MISC:
            self.new_misc = replacement
        else:
            self.columns.push_back(replacement)
        return 0

    cdef int add_attribute(self, str name, numbers, Py_ssize_t n_rows) except -1:
        numbers = np.ascontiguousarray(numbers, np.float32)
        cdef const float[::1] values = numbers
        if values.shape[0] != n_rows:
            raise ValueError(f"{values.shape[0]} values of {name} for {n_rows} words")
        if not name or set(name) & set("\t\r\n|="):
            raise ValueError(f"{name!r} cannot name a MISC attribute")
        self.borrowed.append(numbers)
        self.attributes.push_back(&values[0] if n_rows else NULL)
        self.dropped.push_back(<bytes>f"{name}=".encode())
        self.growth += self.dropped.back().size() + NUMBER_BYTES
        return 0

    cdef inline uint8_t* room(self, size_t size) except NULL nogil:
        cdef size_t needed = self.size + size + PADDING
        if needed > self.storage.size():
            self.storage.resize(needed + needed // 4)
        return self.storage.data() + self.size

    cdef int write(self, const uint8_t* text, size_t size) except -1 nogil:
        memcpy(self.room(size), text, size)
        self.size += size
        return 0

    cdef int copy(self, size_t start, size_t end) except -1 nogil:
        return self.write(self.batch.data + start, end - start)

    cdef int write_gap(self, int32_t sentence) except -1 nogil:
        """Writes the lone comments and skipped sentences before a sentence, or after the last."""
        return self.copy(
            self.batch.sentences[sentence - 1].end if sentence else 0,
            self.batch.sentences[sentence].start if sentence < self.batch.n_sentences else self.batch.size,
        )

    cdef int write_other_lines(self, size_t start, size_t stop) except -1 nogil:
        """Writes lines of a sentence that are not words. Empty nodes go with the graph that they belong to."""
        cdef const uint8_t* at = self.batch.data + start
        cdef const uint8_t* end = self.batch.data + stop
        cdef const uint8_t* line_end
        cdef const uint8_t* cell
        while at < end:
            line_end = find(at, end, c'\n') + 1
            cell = find(at, line_end, c'\t')
            if not (self.blanks_deps and c'0' <= at[0] <= c'9' and find(at, cell, c'.') != cell):
                self.write(at, line_end - at)
            at = line_end
        return 0

    cdef inline bint is_dropped(self, const uint8_t* at, const uint8_t* end) noexcept nogil:
        cdef size_t i
        for i in range(self.dropped.size()):
            if (
                at[0] == <uint8_t>self.dropped[i][0]
                and <size_t>(end - at) >= self.dropped[i].size()
                and memcmp(at, self.dropped[i].data(), self.dropped[i].size()) == 0
            ):
                return True
        return False

    cdef inline uint8_t* put_misc(self, uint8_t* out, Span misc, Py_ssize_t row) noexcept nogil:
        """Writes MISC and the line feed."""
        cdef uint8_t* start = out
        cdef const uint8_t* at = misc.data
        cdef const uint8_t* end = at + misc.size
        cdef const uint8_t* stop
        cdef size_t i
        if self.attributes.empty() and not may_hold_pair(at, misc.size, c'b', c'='):  # no HeadProb= or LabelProb=
            return put(copy_loosely(out, at, misc.size), c'\n')
        if misc.size > 1 or at[0] != c'_':
            while at <= end:
                stop = find(at, end, c'|')
                if not self.is_dropped(at, stop):
                    out = put(copy_loosely(out, at, stop - at), c'|')
                at = stop + 1
        for i in range(self.attributes.size()):
            if isfinite(self.attributes[i][row]):
                memcpy(out, self.dropped[i].data(), self.dropped[i].size())
                out = put(put_decimal(out + self.dropped[i].size(), self.attributes[i][row]), c'|')
        if out - start <= 1:
            out = put(start, c'_') + 1
        (out - 1)[0] = c'\n'
        return out

    cdef inline int write_word(self, Py_ssize_t word, Py_ssize_t row) except -1 nogil:
        cdef const uint32_t* offsets = &self.batch.offsets[word * N_OFFSETS]
        cdef const uint8_t* data = self.batch.data
        cdef uint8_t* start = self.room(offsets[N_OFFSETS - 1] - offsets[0] + self.growth)
        cdef uint8_t* out = start
        cdef const Replacement* column = self.columns.data()
        cdef const Replacement* last = column + self.columns.size()
        cdef Span misc = field_of(self.batch, word, MISC)
        cdef int field = 0  # the first that is not yet written
        while column != last:
            if column.field > field:
                out = copy_loosely(out, data + offsets[field], offsets[column.field] - offsets[field])
            if column.values[row] == UNCHANGED:
                out = copy_loosely(out, data + offsets[column.field], offsets[column.field + 1] - offsets[column.field])
            else:
                out = put(put_value(out, column, row), c'\t')
            field = column.field + 1
            column += 1
        if self.blanks_word_deps:
            out = copy_loosely(out, data + offsets[field], offsets[<int>DEPS] - offsets[field])
            out = put(put(out, c'_'), c'\t')
        else:
            out = copy_loosely(out, data + offsets[field], offsets[<int>MISC] - offsets[field])
        if self.new_misc.values == NULL:
            if self.blanks_deps and is_number(field_of(self.batch, word, DEPS)):
                misc = Span(&self.scratch[0], put(self.scratch, c'_') - self.scratch)  # it was PDEPREL
        elif self.new_misc.names == NULL or self.new_misc.values[row] < 0:
            misc = Span(&self.scratch[0], put_value(self.scratch, &self.new_misc, row) - self.scratch)
        else:
            misc.data = self.new_misc.names + self.new_misc.name_starts[self.new_misc.values[row]]
            misc.size = self.new_misc.names + self.new_misc.name_starts[self.new_misc.values[row] + 1] - misc.data
        self.size += self.put_misc(out, misc, row) - start
        return 0

    cdef size_t write_further_columns(self, size_t start) except 0 nogil:
        """After the line that was just ended. Returns where the next one starts."""
        cdef size_t stop = find(self.batch.data + start, self.batch.data + self.batch.size, c'\n') + 1 - self.batch.data
        self.storage[self.size - 1] = c'\t'
        self.copy(start, stop)
        return stop

    cdef int write_tokens(self, int32_t sentence, Py_ssize_t row) except -1 nogil:
        cdef Py_ssize_t word
        cdef size_t at = self.batch.sentences[sentence].body
        for word in range(self.batch.first_word[sentence], self.batch.first_word[sentence + 1]):
            if at != self.batch.offsets[word * N_OFFSETS]:
                self.write_other_lines(at, self.batch.offsets[word * N_OFFSETS])
            self.write_word(word, row)
            at = self.batch.offsets[word * N_OFFSETS + N_OFFSETS - 1]
            if self.batch.data[at - 1] == c'\t':
                at = self.write_further_columns(at)
            row += 1
        return self.write_other_lines(at, self.batch.sentences[sentence].end)


cdef bytes comment_lines(str text):
    return b"".join([(line if line.startswith(b"#") else b"# " + line) + b"\n" for line in text.encode().splitlines()])


def render(Batch batch not None, columns, *, bint keep_deps=False, untouched=None, misc=(), comments=None, order=None):
    """The batch as UTF-8 text, with some columns replaced.

    columns: for each Field, an int32 array (written as numbers) or Strings, with one value per written word;
        a negative value is `_`. Unless `keep_deps`, a new HEAD removes empty nodes and blanks DEPS (or PHEAD and
        PDEPREL). A new tree drops the old one's HeadProb and LabelProb.
    untouched: bool[n_sentences]; these sentences are written as they are, though their words still have values.
    misc: (name, float32 array) pairs, set as MISC attributes with three decimals; NaN leaves the attribute out.
    comments: one string per written sentence, of any number of lines, to follow its comments.
    order: the sentences to write, perhaps with repeats. Lone comments and skipped sentences are written once.
    """
    cdef const int64_t[::1] sentences = np.ascontiguousarray(
        np.arange(batch.n_sentences) if order is None else order, np.int64
    )
    cdef const uint8_t[::1] is_untouched = (
        np.zeros(batch.n_sentences, bool) if untouched is None else np.ascontiguousarray(untouched, bool)
    ).view(np.uint8)
    cdef vector[string] new_comments
    cdef Py_ssize_t i, s, n_rows = 0, row = 0, next_gap = 0
    cdef Sentence sentence
    if is_untouched.shape[0] != batch.n_sentences:
        raise ValueError(f"a mask of {is_untouched.shape[0]} for {batch.n_sentences} sentences")
    for i in range(sentences.shape[0]):
        s = sentences[i]
        if not 0 <= s < batch.n_sentences:
            raise IndexError(f"sentence {s} in a batch of {batch.n_sentences}")
        n_rows += batch.first_word[s + 1] - batch.first_word[s]
    if comments is not None:
        new_comments = [comment_lines(text) for text in comments]
        if <Py_ssize_t>new_comments.size() != sentences.shape[0]:
            raise ValueError(f"{new_comments.size()} comments for {sentences.shape[0]} sentences")

    cdef Writer writer = Writer(batch)
    fields = sorted(columns)
    for field in fields:
        writer.add_column(field, columns[field], n_rows)
    for name, numbers in dict(misc).items():
        writer.add_attribute(name, numbers, n_rows)
    if <int>HEAD in fields:
        writer.dropped.push_back(b"HeadProb=")
        writer.blanks_deps = not keep_deps
        writer.blanks_word_deps = not keep_deps and <int>DEPS not in fields
    if <int>HEAD in fields or <int>DEPREL in fields:
        writer.dropped.push_back(b"LabelProb=")

    with nogil:
        writer.room(batch.size * 7 // 8)
        for i in range(sentences.shape[0]):
            s = sentences[i]
            sentence = batch.sentences[s]
            while next_gap <= s:
                writer.write_gap(next_gap)
                next_gap += 1
            if is_untouched[s]:
                writer.copy(sentence.start, sentence.end)
            else:
                writer.copy(sentence.start, sentence.body)
                if not new_comments.empty():
                    writer.write(<const uint8_t*>new_comments[i].data(), new_comments[i].size())
                writer.write_tokens(s, row)
            row += batch.first_word[s + 1] - batch.first_word[s]
        for s in range(next_gap, batch.n_sentences + 1):
            writer.write_gap(s)
    return (<const char*>writer.storage.data())[:writer.size]
