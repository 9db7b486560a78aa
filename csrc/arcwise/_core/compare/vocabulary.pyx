"""Numbers a column's values across batches and files, so that a file can be kept as a few integers per word."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcmp
from libcpp.vector cimport vector

from arcwise._core.text.batch cimport MISC, N_OFFSETS, Batch, Span, field_of, multiword_form
from arcwise._core.text.bytescan cimport count_byte, hash_bytes
from arcwise._core.text.origins cimport is_crosswise, line_of_words

import numpy as np

cdef struct Slot:
    const uint8_t* data  # NULL if the slot is free
    int32_t size
    int32_t code


cdef inline Slot* find_slot(vector[Slot]& table, Span value) noexcept nogil:
    cdef size_t mask = table.size() - 1, index = hash_bytes(value.data, value.size) & mask
    while table[index].data != NULL:
        if table[index].size == value.size and memcmp(table[index].data, value.data, value.size) == 0:
            break
        index = (index + 1) & mask
    return &table[index]


cdef class Vocabulary:
    """`strings[code]` is a value in NFC. Unlike `Batch.strings`, it makes a value's string once for all batches."""

    cdef readonly list strings
    cdef list spellings  # the bytes that the slots point into
    cdef vector[Slot] table

    def __cinit__(self):
        self.strings = []
        self.spellings = []
        self.table.resize(256)

    cdef inline int32_t code_of(self, Span value) except -1:
        cdef Slot* slot = find_slot(self.table, value)
        return slot.code if slot.data != NULL else self.add(value, slot)

    cdef int32_t add(self, Span value, Slot* slot) except -1:
        cdef int32_t code = len(self.strings)
        cdef bytes spelling = value.data[:value.size] + b"\0\0\0\0\0\0\0\0"  # hashing reads eight bytes at a time
        cdef vector[Slot] larger
        cdef Slot old
        self.strings.append((<const char*>value.data)[:value.size].decode("utf-8"))
        self.spellings.append(spelling)
        slot[0] = Slot(<const uint8_t*>spelling, value.size, code)
        if 2 * <size_t>code > self.table.size():
            larger.resize(2 * self.table.size())
            for old in self.table:
                if old.data != NULL:
                    find_slot(larger, Span(old.data, old.size))[0] = old
            self.table.swap(larger)
        return code

    def encode(self, Batch batch not None, int field):
        """int32[n_words]"""
        if not 0 <= field <= <int>MISC:
            raise ValueError(f"no field {field}")
        batch = batch if batch.canonical is None else batch.canonical
        result = np.empty(batch.n_words, np.int32)
        cdef int32_t[::1] codes = result
        cdef Py_ssize_t word
        for word in range(batch.n_words):
            codes[word] = self.code_of(field_of(batch, word, field))
        return result

    def encode_multiword_tokens(self, Batch batch not None, int32_t first_word):
        """int32[n_tokens, 3]: first word, the word after the last, and FORM. Words count from `first_word`."""
        batch = batch if batch.canonical is None else batch.canonical
        result = np.empty((batch.multiwords.size(), 3), np.int32)
        cdef int32_t[:, ::1] tokens = result
        cdef size_t i
        for i in range(batch.multiwords.size()):
            tokens[i, 0] = first_word + batch.multiwords[i].first
            tokens[i, 1] = first_word + batch.multiwords[i].last + 1
            tokens[i, 2] = self.code_of(multiword_form(batch, i))
        return result


def line_numbers(Batch batch not None):
    """uint32[n_words]: each word's line in its file, for messages that come after the batch is gone."""
    result = np.empty(batch.n_words, np.uint32)
    cdef uint32_t[::1] lines = result
    cdef Py_ssize_t sentence, word
    cdef uint32_t at, start
    cdef int64_t line
    for sentence in range(batch.n_sentences):
        line, at = batch.sentences[sentence].line, batch.sentences[sentence].body
        for word in range(batch.first_word[sentence], batch.first_word[sentence + 1]):
            if is_crosswise(line):
                lines[word] = line_of_words(line)
                continue
            start = batch.offsets[word * N_OFFSETS]
            if start != at:  # further columns, ranges or empty nodes lie between
                line += count_byte(batch.data + at, start - at, c'\n')
            lines[word] = line
            at = batch.offsets[(word + 1) * N_OFFSETS - 1]
            line += batch.data[at - 1] == c'\n'
    return result
