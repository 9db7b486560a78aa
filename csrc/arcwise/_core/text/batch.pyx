"""Sentences as one block of well-formed text and the offsets of its fields."""

from libc.string cimport memcmp, memcpy

from arcwise._core.text.bytescan cimport count_byte, hash_bytes
from arcwise._core.text.carried cimport MARK
from arcwise._core.text.origins cimport is_crosswise, line_of_heads, line_of_words

import numpy as np

from arcwise.errors import DataError

cdef enum:
    UNSPECIFIED = -1
    UNREADABLE = -2
    FREE = -1

CARRIED = (<bytes>MARK).decode()
NO_HEAD = UNSPECIFIED
BAD_HEAD = UNREADABLE
cdef size_t MAX_TEXT_BYTES = 0xFFFF0000  # offsets have 32 bits


def find_sent_id(bytes comments):
    """The value of the last `# sent_id = ...` line, if there is one."""
    for line in reversed(comments.splitlines()):
        key, _, value = line.partition(b"=")
        if b"".join(key.split()) == b"#sent_id":
            return value.strip()[:200].decode(errors="replace") or None
    return None


cdef inline str decoded(Span span):
    return (<const char*>span.data)[:span.size].decode("utf-8")


cdef inline int32_t read_head(Span text, int32_t n_words) noexcept nogil:
    cdef int32_t head = 0, i
    if text.size == 1 and text.data[0] == c'_':
        return UNSPECIFIED
    for i in range(text.size):
        head = 10 * head + text.data[i] - c'0'
        if not c'0' <= text.data[i] <= c'9' or head > n_words:
            return UNREADABLE
    return head


cdef inline size_t find_slot(Batch batch, int field, vector[int32_t]& table, Span value) noexcept nogil:
    """The slot of an open-addressed table of words that holds a word with this value, or is free."""
    cdef size_t mask = table.size() - 1, slot = hash_bytes(value.data, value.size) & mask
    cdef Span other
    while table[slot] != FREE:
        other = field_of(batch, table[slot], field)
        if other.size == value.size and memcmp(other.data, value.data, value.size) == 0:
            break
        slot = (slot + 1) & mask
    return slot


cdef size_t first_multiword_from(Batch batch, int32_t word) noexcept nogil:
    cdef size_t low = 0, high = batch.multiwords.size(), middle
    while low < high:
        middle = (low + high) // 2
        if batch.multiwords[middle].first < word:
            low = middle + 1
        else:
            high = middle
    return low


cdef int reserve(Batch batch, size_t size, size_t n_words) except -1:
    if size > MAX_TEXT_BYTES:
        raise DataError("more than 4 GB of text cannot be held at once; use a part of the data")
    batch.storage.resize(size + PADDING)
    batch.offsets.reserve(n_words * N_OFFSETS)
    return 0


cdef int append(Batch batch, Batch source, int32_t first, int32_t stop, size_t start, size_t end, int32_t file_shift
                ) except -1 nogil:
    """Adds the sentences first..stop of `source`, which lie in its bytes start..end, to a batch with room for them."""
    cdef uint32_t shift = <uint32_t>(batch.size - start)  # modulo 2**32
    cdef int32_t word_shift = batch.first_word.back() - source.first_word[first]
    cdef size_t i
    cdef Sentence sentence
    cdef Multiword multiword
    memcpy(batch.storage.data() + batch.size, source.data + start, end - start)
    batch.size += end - start
    for i in range(<size_t>first, <size_t>stop):
        sentence = source.sentences[i]
        sentence.start += shift
        sentence.body += shift
        sentence.end += shift
        sentence.file += file_shift
        batch.sentences.push_back(sentence)
        batch.first_word.push_back(source.first_word[i + 1] + word_shift)
    for i in range(<size_t>source.first_word[first] * N_OFFSETS, <size_t>source.first_word[stop] * N_OFFSETS):
        batch.offsets.push_back(source.offsets[i] + shift)
    for i in range(first_multiword_from(source, source.first_word[first]),
                   first_multiword_from(source, source.first_word[stop])):
        multiword = source.multiwords[i]
        multiword.first += word_shift
        multiword.last += word_shift
        multiword.form += shift
        batch.multiwords.push_back(multiword)
    return 0


cdef int check_sentence(Batch batch, Py_ssize_t sentence) except -1:
    if not 0 <= sentence < batch.n_sentences:
        raise IndexError(f"sentence {sentence} in a batch of {batch.n_sentences}")
    return 0


cdef Py_ssize_t word_index(Batch batch, Py_ssize_t sentence, Py_ssize_t word) except -1:
    check_sentence(batch, sentence)
    if not 0 <= word < batch.first_word[sentence + 1] - batch.first_word[sentence]:
        raise IndexError(f"sentence {sentence} has no word {word}")
    return batch.first_word[sentence] + word


cdef class Batch:
    """Immutable. Words exclude multiword tokens and empty nodes; `problems` lists the sentences that were skipped."""

    def __cinit__(self):
        self.files = []
        self.problems = []
        self.first_word.push_back(0)
        seal(self)

    def __reduce__(self):
        offsets = (<const char*>self.offsets.data())[:self.offsets.size() * sizeof(uint32_t)]
        tables = offsets, self.first_word, self.sentences, self.multiwords
        return unpickle_batch, (self.text, *tables, self.files, self.problems, self.canonical, self.columns)

    @property
    def text(self):
        return (<const char*>self.data)[:self.size]

    @property
    def starts(self):
        """int32[n_sentences + 1]: the first word of each sentence, then n_words."""
        starts = np.empty(self.n_sentences + 1, np.int32)
        cdef int32_t[::1] view = starts
        memcpy(&view[0], self.first_word.data(), self.first_word.size() * sizeof(int32_t))
        return starts

    @property
    def file_indices(self):
        """int32[n_sentences]: each sentence's place in `files`."""
        result = np.empty(self.n_sentences, np.int32)
        cdef int32_t[::1] indices = result
        cdef int32_t sentence
        for sentence in range(self.n_sentences):
            indices[sentence] = self.sentences[sentence].file
        return result

    def strings(self, int field, *, bint as_written=False):
        """A column as (int32[n_words] codes, names) in order of first appearance; in NFC unless `as_written`."""
        if not 0 <= field <= <int>MISC:
            raise ValueError(f"no field {field}")
        if self.canonical is not None and not as_written:
            return self.canonical.strings(field)
        result = np.empty(self.n_words, np.int32)
        cdef int32_t[::1] codes = result
        cdef vector[int32_t] table, examples  # both hold the first word with each value
        cdef int32_t word, example
        cdef size_t slot
        with nogil:
            table.resize(256, FREE)
            for word in range(self.n_words):
                slot = find_slot(self, field, table, field_of(self, word, field))
                if table[slot] != FREE:
                    codes[word] = codes[table[slot]]
                    continue
                table[slot] = word
                codes[word] = examples.size()
                examples.push_back(word)
                if 2 * examples.size() > table.size():
                    table.assign(4 * table.size(), <int32_t>FREE)
                    for example in examples:
                        table[find_slot(self, field, table, field_of(self, example, field))] = example
        return result, [decoded(field_of(self, example, field)) for example in examples]

    def heads(self, *, bint strict=True):
        """int32[n_words]: heads counted from 1 within each sentence, 0 for the root and NO_HEAD for `_`.

        Anything else is a DataError, or BAD_HEAD if not `strict`.
        """
        result = np.empty(self.n_words, np.int32)
        cdef int32_t[::1] heads = result
        cdef int32_t sentence, word, first, stop
        with nogil:
            for sentence in range(self.n_sentences):
                first, stop = self.first_word[sentence], self.first_word[sentence + 1]
                for word in range(first, stop):
                    heads[word] = read_head(field_of(self, word, HEAD), stop - first)
                    if strict and heads[word] == UNREADABLE:
                        with gil:
                            raise self.head_error(sentence, word - first)
        return result

    def head_error(self, Py_ssize_t sentence, Py_ssize_t word):
        """Why a word's head is BAD_HEAD."""
        head = decoded(field_of(self, word_index(self, sentence, word), HEAD))[:40]
        n_words = self.first_word[sentence + 1] - self.first_word[sentence]
        if head.isascii() and head.removeprefix("-").isdigit():
            cause = f"HEAD {head} in a sentence of {n_words} word{'s' if n_words > 1 else ''}"
        else:
            cause = f"HEAD {head!r} is not a whole number"
        return self.error(f"{cause}; a head is the ID of a word, or 0 for the root", sentence, word)

    def fields(self, Py_ssize_t sentence):
        """The ten fields of each word of a sentence, as written. Too slow for whole treebanks."""
        cdef int32_t word
        cdef int field
        check_sentence(self, sentence)
        return [
            [decoded(field_of(self, word, field)) for field in range(N_OFFSETS - 1)]
            for word in range(self.first_word[sentence], self.first_word[sentence + 1])
        ]

    def comments(self, Py_ssize_t sentence):
        """The lines before a sentence's first token, as written."""
        check_sentence(self, sentence)
        cdef Sentence place = self.sentences[sentence]
        *lines, _ = decoded(Span(self.data + place.start, place.body - place.start)).split("\n")
        return [line for line in lines if not line.startswith(CARRIED)] if self.columns else lines

    def multiword_tokens(self):
        """(first word, last word, FORM) of each range line; words count from 0 in the batch."""
        cdef size_t i
        return [
            (self.multiwords[i].first, self.multiwords[i].last, decoded(multiword_form(self, i)))
            for i in range(self.multiwords.size())
        ]

    def error(self, cause, Py_ssize_t sentence, word=None):
        """A DataError at a sentence's first token line, or at one of its words (counted from 0 in the sentence).

        Where words stand side by side, a word's line is the one with its head.
        """
        check_sentence(self, sentence)
        cdef Sentence place = self.sentences[sentence]
        cdef size_t at = place.body if word is None else self.offsets[word_index(self, sentence, word) * N_OFFSETS]
        if is_crosswise(place.line):
            line = line_of_words(place.line) if word is None else line_of_heads(place.line)
        else:
            line = place.line + count_byte(self.data + place.body, at - place.body, c'\n')
        return DataError(
            cause,
            file=self.files[place.file],
            line=line,
            sentence=find_sent_id((<const char*>self.data)[place.start:place.body]),
        )

    def select(self, sentence_indices):
        """These sentences, in this order, without the lone comments and skipped sentences between them."""
        indices = np.asarray(sentence_indices)
        if indices.size and indices.dtype.kind not in "iu":
            raise TypeError("sentences are selected by their indices")
        cdef const int64_t[::1] chosen = np.ascontiguousarray(indices, np.int64)
        cdef Batch result = Batch()
        cdef size_t size = 0, n_words = 0
        cdef Py_ssize_t i, s
        for i in range(chosen.shape[0]):
            s = chosen[i]
            check_sentence(self, s)
            size += self.sentences[s].end - self.sentences[s].start
            n_words += self.first_word[s + 1] - self.first_word[s]
        reserve(result, size, n_words)
        with nogil:
            for i in range(chosen.shape[0]):
                s = chosen[i]
                append(result, self, s, s + 1, self.sentences[s].start, self.sentences[s].end, 0)
        seal(result)
        result.files, result.columns = self.files, self.columns
        if self.canonical is not None:
            result.canonical = self.canonical.select(indices)
        return result

    @staticmethod
    def concatenate(batches):
        cdef list parts = list(batches)
        cdef Batch part, result = Batch()
        cdef size_t size = 0, n_words = 0
        if len(parts) == 1:
            return parts[0]
        for item in parts:
            part = <Batch?>item
            size += part.size
            n_words += part.n_words
        reserve(result, size, n_words)
        for part in parts:
            if result.files[len(result.files) - len(part.files):] != part.files:
                result.files += part.files
            append(result, part, 0, part.n_sentences, 0, part.size, len(result.files) - len(part.files))
            result.problems += part.problems
            result.columns = result.columns or part.columns
        seal(result)
        if any([part.canonical is not None for part in parts]):
            result.canonical = Batch.concatenate([part.canonical or part for part in parts])
        return result


def unpickle_batch(bytes text, bytes offsets, first_word, sentences, multiwords, files, problems, canonical,
                   columns):
    cdef Batch batch = Batch()
    cdef const uint32_t* first = <const uint32_t*><const char*>offsets
    reserve(batch, len(text), 0)
    memcpy(batch.storage.data(), <const char*>text, len(text))
    batch.offsets.assign(first, first + len(offsets) // sizeof(uint32_t))
    batch.size, batch.first_word, batch.sentences, batch.multiwords = len(text), first_word, sentences, multiwords
    batch.files, batch.problems, batch.canonical, batch.columns = files, problems, canonical, columns
    seal(batch)
    return batch
