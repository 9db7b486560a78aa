"""Turns a batch's text into a table of hashed word attributes, which is all that features ever read."""

cimport cython
from cython.operator cimport dereference
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy, memset
from libcpp.algorithm cimport find, sort, unique
from libcpp.string cimport string
from libcpp.unordered_map cimport unordered_map
from libcpp.unordered_set cimport unordered_set
from libcpp.vector cimport vector

from arcwise._core.text.batch cimport FEATS, FORM, LEMMA, UPOS, XPOS, Batch, Span, field_of

import numpy as np

from arcwise.errors import DataError

cdef extern from "Python.h" nogil:  # look-ups in constant tables, which need no GIL
    uint32_t lower_case "Py_UNICODE_TOLOWER"(uint32_t)
    bint is_decimal "Py_UNICODE_ISDECIMAL"(uint32_t)
    bint is_letter "Py_UNICODE_ISALPHA"(uint32_t)

cpdef enum Attribute:
    WHOLE  # FORM and LEMMA are lower-cased, with every digit as 0
    PREFIX
    SUFFIX
    SHAPE
    FEATURE  # the item of FEATS whose name has the given hash
    TAG_SLOT  # the tag's slot in Words.counts
    EXTERNAL  # left for the caller to fill
    CUT  # what is left after some cuts, each (PREFIX or SUFFIX, length, "") or (PART, index, separators)
    PART
    NUMBER  # FIRST_NUMBER plus the whole number in the cell
    STEM  # the longest start that the text shares with another of the vocabulary's; see `stem_keys`
    REST  # what follows that

cdef enum:
    N_SOURCES = 6  # fields up to FEATS
    XPOS_COLUMN = 3
    WORD_CACHE_BITS = 14
    TAG_CACHE_BITS = 10
    IS_KNOWN = 2  # the cell of a cache entry that follows its key, and tells whether training saw the text
    ENTRY_HEAD = 3  # cells before its values
    SHORTEST_STEM = 3
    LONGEST_STEM = 12
    ONE_HAS = 0x5BD1E995  # these two mark a prefix in the vocabulary
    SEVERAL_HAVE = 0x1B873593
    LEMMA_LENGTH = 5  # characters of the form that stand in for a missing lemma
    NO_WORD_VALUE = 1
    ROOT_VALUE = 2
    ZERO_VALUE = 3
    MOST_DIGITS = 6

FIRST_NUMBER = ZERO_VALUE

cdef cppclass Cut:
    int32_t attribute
    size_t number
    vector[uint32_t] separators

cdef struct Column:
    int32_t index, attribute
    uint32_t parameter

cdef struct Tally:
    int32_t n_empty[N_SOURCES]
    int32_t n_unknown[N_SOURCES]
    bint is_glued

cdef struct Verdict:  # on one tag column of one sentence
    bint is_usable
    bint has_strays  # tags that belong in the other column

cdef uint64_t MULTIPLIER = 0x9E3779B97F4A7C15ULL
cdef Span EMPTY = Span(<const uint8_t*>b"_       ", 1)


cdef inline uint64_t mix(uint64_t state, uint64_t value) noexcept nogil:
    state = (state ^ value) * MULTIPLIER
    return state ^ (state >> 32)


cdef inline uint64_t hash_bytes(Span text) noexcept nogil:
    """Reads up to seven bytes past the text."""
    cdef uint64_t state = text.size * MULTIPLIER + 1, chunk
    while text.size > 8:
        memcpy(&chunk, text.data, 8)
        state = mix(state, chunk)
        text.data += 8
        text.size -= 8
    memcpy(&chunk, text.data, 8)
    return mix(state, chunk << (64 - 8 * text.size) if text.size else 0)


cdef inline uint32_t as_value(uint64_t state) noexcept nogil:
    return max(<uint32_t>(state * MULTIPLIER >> 32), <uint32_t>(ROOT_VALUE + 1))


def hash_text(str text) -> int:
    """The value by which features know a tag, a label or the name of a FEATS attribute."""
    cdef bytes padded = text.encode() + bytes(8)
    return as_value(hash_bytes(Span(padded, len(padded) - 8)))


def hash_texts(texts):
    """`hash_text` of each, as an array. They have no line ends."""
    cdef bytes joined = "\n".join(texts).encode() + b"\n" + bytes(8)
    cdef const uint8_t* at = joined
    cdef const uint8_t* end = at + len(joined)
    cdef Span text
    cdef Py_ssize_t i
    result = np.empty(len(texts), np.uint32)
    cdef uint32_t[::1] hashes = result
    for i in range(hashes.shape[0]):
        text = Span(at, <const uint8_t*>memchr(at, c"\n", end - at) - at)
        hashes[i] = as_value(hash_bytes(text))
        at += text.size + 1
    return result


cdef inline bint is_empty(Span text) noexcept nogil:
    return text.size == 1 and text.data[0] == c"_"


cdef inline Span as_lemma(Span form) noexcept nogil:
    cdef int32_t size = 0, n_characters = 0
    while size < form.size:
        n_characters += form.data[size] & 0xC0 != 0x80
        if n_characters > LEMMA_LENGTH:
            break
        size += 1
    return Span(form.data, size)


cdef uint32_t find_feature(Span feats, uint32_t name) noexcept nogil:
    """An item without `=`, as in many CoNLL-X treebanks, is its own name."""
    cdef const uint8_t* item = feats.data
    cdef const uint8_t* end = item + feats.size
    cdef const uint8_t* bar
    cdef const uint8_t* equals
    while item < end:
        bar = <const uint8_t*>memchr(item, c"|", end - item)
        if bar == NULL:
            bar = end
        equals = <const uint8_t*>memchr(item, c"=", bar - item)
        if as_value(hash_bytes(Span(item, (equals if equals else bar) - item))) == name:
            return as_value(hash_bytes(Span(item, bar - item)))
        item = bar + 1
    return MISSING


cdef uint32_t read_number(Span text) noexcept nogil:
    cdef uint32_t number = 0
    cdef int32_t i
    for i in range(text.size):
        if i == MOST_DIGITS or not c"0" <= text.data[i] <= c"9":
            return MISSING
        number = 10 * number + text.data[i] - c"0"
    return ZERO_VALUE + number


cdef inline bint starts_with_letter(Span form) noexcept nogil:
    """By its first byte alone: C2 and E2 lead Unicode's usual punctuation, and F0 its emoji."""
    cdef uint8_t byte = form.data[0]
    return (<uint8_t>((byte | 32) - c"a") < 26) | (byte > 0xC2) & (byte != 0xE2) & (byte < 0xF0)


cdef inline bint is_stop(uint8_t byte) noexcept nogil:
    return byte == c"." or byte == c"?" or byte == c"!"


cdef inline bint ends_in_stop(Span form) noexcept nogil:
    return form.size > 1 and is_stop(form.data[form.size - 1]) and not is_stop(form.data[form.size - 2])


cdef inline bint separates(Cut* cut, uint32_t letter) noexcept nogil:
    return find(cut.separators.begin(), cut.separators.end(), letter) != cut.separators.end()


cdef class Words:
    """The words of a batch as integers. Columns 0 to 4 are FORM, LEMMA, UPOS, XPOS and FEATS, whole."""

    def __init__(self, starts, int n_columns, bint has_counts):
        cdef int64_t n_tokens = int(starts[len(starts) - 1]) + 2 * (len(starts) - 1)
        if n_tokens * max(n_columns, <int>N_COUNTED) >= 1LL << 32:
            raise DataError(f"{n_tokens:,} words are too many to hold at once; use fewer")
        self.n_sentences, self.n_words, self.n_columns = len(starts) - 1, starts[len(starts) - 1], n_columns
        self.table = np.empty((n_tokens, n_columns), np.uint32)
        self.starts = np.array(starts, np.int32)
        self.longest = np.diff(self.starts).max(initial=0)
        self.untagged = np.zeros(self.n_sentences, bool)
        self.n_empty, self.n_unknown = np.zeros((2, N_SOURCES), np.int64)
        self.cells = <uint32_t*>address_of(self.table)
        self.first_word = <const int32_t*>address_of(self.starts)
        if has_counts:
            self.counts_owner = np.empty((n_tokens + 1, N_COUNTED), np.uint8)  # counts are read in fours
            self.counts = <uint8_t*>address_of(self.counts_owner)

    def select(self, sentences):
        """These sentences in this order, with repeats."""
        lengths = np.diff(self.starts)[sentences]
        cdef Words words = Words(np.concatenate([[0], lengths.cumsum()]), self.n_columns, self.counts != NULL)
        shifts = self.starts[sentences] + 2 * sentences - words.starts[:len(lengths)] - 2 * np.arange(len(lengths))
        tokens = np.arange(len(words.table)) + np.repeat(shifts, lengths + 2)
        words.table[:] = self.table[tokens]
        if self.counts:
            words.counts_owner[:len(tokens)] = self.counts_owner[tokens]
        return words

    def longest_first(self):
        """The order of sentences in which no long one is left to finish alone in the lanes."""
        return np.argsort(self.starts[:self.n_sentences] - self.starts[1:], kind="stable").astype(np.int32)

    def word_tokens(self):
        """The row of `table` that holds each word."""
        return np.arange(self.n_words) + np.repeat(2 * np.arange(1, self.n_sentences + 1), np.diff(self.starts))


cdef size_t address_of(array) except? 0:
    return array.__array_interface__["data"][0]


@cython.final
cdef class Extractor:
    """Fills `Words`.

    `columns` are (field, attribute, parameter) for the columns after the first five. Whole forms, lemmas and tags
    outside `vocabulary` (None: nothing is) are missing, and so are tags outside their own column's list in `tags`,
    which has that of UPOS and that of XPOS. A missing UPOS is replaced by `usual_upos` of the XPOS, or else by the
    XPOS; a missing XPOS by the UPOS; and an empty lemma by the start of its form.
    """

    cdef vector[vector[Column]] columns  # of each field
    cdef vector[vector[Cut]] cuts  # of each CUT column
    cdef int32_t n_columns, slot_column
    cdef bint is_mirrored  # are each sentence's words listed from right to left?
    cdef vector[uint32_t] known  # an open-addressed set; empty if everything is known
    cdef vector[unordered_set[uint32_t]] tags  # of UPOS, and of XPOS
    cdef vector[uint32_t] counted_tags
    cdef unordered_map[uint32_t, string] usual_upos  # with eight bytes of padding
    cdef list idle_caches

    def __init__(self, columns, const uint32_t[::1] vocabulary, tags, counted_tags, usual_upos,
                 bint is_mirrored=False):
        cdef size_t slot
        cdef Py_ssize_t i
        cdef Cut cut
        wholes = [(field, WHOLE, 0) for field in range(<int>FORM, N_SOURCES)]
        self.slot_column, self.is_mirrored, self.idle_caches = -1, is_mirrored, []
        self.columns.resize(N_SOURCES)
        for index, (field, attribute, parameter) in enumerate([*wholes, *columns]):
            if attribute == CUT:
                self.cuts.resize(self.cuts.size() + 1)
                for kind, number, separators in parameter:
                    cut.attribute, cut.number, cut.separators = kind, number, list(map(ord, separators))
                    self.cuts.back().push_back(cut)
                parameter = self.cuts.size() - 1
            if attribute != EXTERNAL:
                self.columns[<int>field].push_back(Column(index, attribute, parameter))
            if attribute == TAG_SLOT:
                self.slot_column = index
        self.n_columns = len(wholes) + len(columns)
        upos, xpos = tags
        self.tags = [set(map(hash_text, own)) for own in (upos or xpos, xpos or upos)]  # one set serves in either place
        self.counted_tags = [hash_text(tag) for tag in counted_tags[:N_COUNTED - 1]]
        self.usual_upos = {hash_text(xpos): upos.encode() + bytes(8) for xpos, upos in usual_upos.items()}
        if vocabulary is not None:
            self.known.resize(2 << len(vocabulary).bit_length())
            for i in range(vocabulary.shape[0]):
                slot = self.slot_of(vocabulary[i])
                self.known[slot] = vocabulary[i]

    cdef inline size_t slot_of(self, uint32_t value) noexcept nogil:
        cdef size_t mask = self.known.size() - 1, slot = value & mask
        while self.known[slot] != MISSING and self.known[slot] != value:
            slot = (slot + 1) & mask
        return slot

    cdef inline uint32_t if_known(self, uint32_t value) noexcept nogil:
        return value if self.known.empty() else self.known[self.slot_of(value)]

    cdef inline bint has_tag(self, int field, uint32_t tag) noexcept nogil:
        return self.known.empty() or self.tags[field == XPOS].count(tag)

    cdef inline Span guess_upos(self, uint32_t xpos, Span otherwise) noexcept nogil:
        cdef unordered_map[uint32_t, string].iterator found = self.usual_upos.find(xpos)
        if found == self.usual_upos.end():
            return otherwise
        return Span(<const uint8_t*>dereference(found).second.data(), dereference(found).second.size() - 8)

    def extract(self, Batch batch not None, const uint8_t[::1] dropped=None, predicted=None) -> Words:
        """`dropped` has, for each sentence, bit 1 << field set for the fields to treat as empty.

        `predicted` has (codes, names) for some fields, which stand in for the batch's cells where a code is 0 or more.
        """
        if dropped is not None and dropped.shape[0] != batch.n_sentences:
            raise ValueError("expected one mask for each sentence")
        cdef Words words = Words(batch.starts, self.n_columns, self.slot_column >= 0)
        words.batch = batch
        cdef Cache cache = self.idle_caches.pop() if self.idle_caches else Cache(self)
        cdef Extraction extraction = Extraction(self, cache, batch if batch.canonical is None else batch.canonical, words)
        for field, (codes, names) in (predicted or {}).items():
            extraction.overlay(field, codes, names)
        cdef uint8_t* untagged = <uint8_t*>address_of(words.untagged)
        cdef int32_t sentence
        cdef bint has_mask = dropped is not None
        with nogil:
            for sentence in range(words.n_sentences):
                untagged[sentence] = not extraction.fill(sentence, dropped[sentence] if has_mask else 0)
        words.n_empty[:], words.n_unknown[:] = extraction.total.n_empty, extraction.total.n_unknown
        self.idle_caches.append(cache)
        return words


def prefixes_of(Batch batch not None, chosen=None):
    """[word, length]: what STEM could be for the chosen words, or for each distinct form; MISSING past its end."""
    columns = [(FORM, PREFIX, length) for length in range(SHORTEST_STEM - 1, LONGEST_STEM + 1)]
    words = Extractor(columns, None, ([], []), [], {}).extract(batch)
    tokens = words.word_tokens()
    chosen = np.unique(words.table[tokens, 0], return_index=True)[1] if chosen is None else chosen
    prefixes = words.table[tokens[chosen], -len(columns):]
    return prefixes[:, 1:] * (np.diff(prefixes) != 0)


def stem_keys(Batch batch not None):
    """What a vocabulary needs for STEM to find the starts of the batch's forms."""
    prefixes = prefixes_of(batch)
    keys, counts = np.unique(prefixes[prefixes != MISSING], return_counts=True)
    return np.union1d(keys ^ np.uint32(ONE_HAS), keys[counts > 1] ^ np.uint32(SEVERAL_HAVE))


@cython.final
cdef class Cache:
    """Most cells repeat, so each field keeps the attributes of recent values. One thread has it at a time."""

    cdef vector[vector[uint32_t]] entries

    def __init__(self, Extractor extractor):
        self.entries.resize(N_SOURCES)
        for field in range(<int>FORM, N_SOURCES):
            self.entries[field].resize((ENTRY_HEAD + extractor.columns[field].size()) << cache_bits(field))


cdef inline int cache_bits(int field) noexcept nogil:
    return WORD_CACHE_BITS if field == FORM or field == LEMMA else TAG_CACHE_BITS


@cython.final
cdef class Extraction:
    """One pass over a batch."""

    cdef Extractor extractor
    cdef Batch batch
    cdef Words words
    cdef Cache cache
    cdef vector[uint32_t] letters
    cdef vector[uint64_t] tags
    cdef const int32_t* predicted[N_SOURCES]  # of each field: NULL, or each word's code
    cdef vector[vector[Span]] names
    cdef list borrowed  # owners of the codes and names
    cdef Tally tally, total  # of the last sentence, and of all

    def __init__(self, Extractor extractor, Cache cache, Batch batch, Words words):
        self.extractor, self.cache, self.batch, self.words, self.borrowed = extractor, cache, batch, words, []
        self.names.resize(N_SOURCES)

    cdef int overlay(self, int field, const int32_t[::1] codes, names) except -1:
        cdef bytes joined = "\t".join(names).encode() + b"\t" + bytes(8)
        cdef const uint8_t* at = joined
        cdef const uint8_t* end = at + len(joined)
        cdef Span name
        if not (FORM < field < N_SOURCES and len(codes) == self.words.n_words and np.max(codes, initial=-1) < len(names)):
            raise ValueError("a predicted column does not fit the words")
        for _ in range(len(names)):
            name = Span(at, <const uint8_t*>memchr(at, c"\t", end - at) - at)
            self.names[field].push_back(name if name.size else EMPTY)
            at += name.size + 1
        self.borrowed += [codes, joined]
        self.predicted[field] = &codes[0] if len(codes) else <const int32_t*>NULL
        return 0

    cdef inline Span cell(self, int32_t word, int field) noexcept nogil:
        if self.predicted[field] and self.predicted[field][word] >= 0:
            return self.names[field][self.predicted[field][word]]
        return field_of(self.batch, word, field)

    cdef bint fill(self, int32_t sentence, uint8_t dropped) except -1 nogil:
        """Fills the sentence's tokens, and tells whether one of its tag columns is usable."""
        cdef int32_t length = length_of(self.words, sentence), field, other
        cdef Verdict verdicts[N_SOURCES]
        self.fill_rows(sentence, dropped)
        cdef Tally tally = self.tally
        for field in range(<int>UPOS, <int>XPOS + 1):
            verdicts[field] = Verdict(tally.n_empty[field] < length, False)
            if tally.n_unknown[field]:
                self.judge(sentence, field, &verdicts[field])
        for field in range(<int>UPOS, <int>XPOS + 1):
            other = <int>UPOS + <int>XPOS - field
            # In a column of another tag set, even the tags that look known mean something else.
            if tally.n_unknown[field] and (
                verdicts[other].is_usable and not verdicts[field].is_usable
                or verdicts[field].has_strays and tally.n_empty[other] + tally.n_unknown[other] == 0
            ):
                self.fill_rows(sentence, dropped | 1 << field)
                tally.n_unknown[field] = length - tally.n_empty[field]
                break
        for field in range(<int>FORM, N_SOURCES):
            self.total.n_empty[field] += tally.n_empty[field]
            self.total.n_unknown[field] += tally.n_unknown[field]
        self.words.n_glued += tally.is_glued
        if self.words.counts:
            self.count_tags(origin_of(self.words, sentence), length)
        return verdicts[<int>UPOS].is_usable or verdicts[<int>XPOS].is_usable

    cdef int fill_rows(self, int32_t sentence, uint8_t dropped) except -1 nogil:
        cdef int32_t n_columns = self.words.n_columns, column, place, word, field
        cdef int32_t first = self.words.first_word[sentence], end = self.words.first_word[sentence + 1]
        cdef uint32_t* row = self.words.cells + <size_t>origin_of(self.words, sentence) * n_columns
        cdef Span text[N_SOURCES]
        cdef int32_t n_forms = 0, n_symbols = 0, n_lemmas = 0, n_feats = 0
        cdef bint has_form, is_spelled, has_upos, has_xpos
        memset(&self.tally, 0, sizeof(Tally))
        for column in range(n_columns):
            row[column - n_columns] = NO_WORD_VALUE
            row[column] = ROOT_VALUE
        for place in range(first, end):
            word = first + end - 1 - place if self.extractor.is_mirrored else place
            row += n_columns
            for field in range(<int>FORM, N_SOURCES):
                text[field] = EMPTY if dropped >> field & 1 else self.cell(word, field)
            has_form = self.copy(FORM, text[<int>FORM], row)
            self.copy(FEATS, text[<int>FEATS], row)
            self.copy(LEMMA, as_lemma(text[<int>FORM]) if is_empty(text[<int>LEMMA]) else text[<int>LEMMA], row)
            has_upos = self.copy(UPOS, text[<int>UPOS], row)
            has_xpos = self.copy(XPOS, text[<int>XPOS], row)
            if not has_upos:
                self.copy(
                    UPOS, self.extractor.guess_upos(row[XPOS_COLUMN], text[<int>XPOS]) if has_xpos else EMPTY, row
                )
                self.count_missing(UPOS, text[<int>UPOS])
            if not has_xpos:
                self.copy(XPOS, text[<int>UPOS] if has_upos else EMPTY, row)
                self.count_missing(XPOS, text[<int>XPOS])
            is_spelled = starts_with_letter(text[<int>FORM])
            n_forms += is_spelled and not has_form
            n_symbols += not is_spelled
            n_lemmas += is_empty(text[<int>LEMMA])
            n_feats += is_empty(text[<int>FEATS])
            if word == end - 1:
                self.tally.is_glued = not has_form and ends_in_stop(text[<int>FORM])
        self.tally.n_unknown[<int>FORM], self.tally.n_empty[<int>FORM] = n_forms, n_symbols
        self.tally.n_empty[<int>LEMMA], self.tally.n_empty[<int>FEATS] = n_lemmas, n_feats
        return 0

    cdef inline void count_missing(self, int field, Span text) noexcept nogil:
        self.tally.n_empty[field] += is_empty(text)
        self.tally.n_unknown[field] += not is_empty(text)

    cdef inline bint copy(self, int field, Span text, uint32_t* row) except -1 nogil:
        """Writes the attributes of `text` to the field's columns, and tells whether the field had it in training."""
        cdef const Column* columns = self.extractor.columns[field].data()
        cdef size_t n = self.extractor.columns[field].size(), i
        cdef uint64_t key = hash_bytes(text) | 1, stored
        cdef uint32_t* entry = &self.cache.entries[field][(key >> (64 - cache_bits(field))) * (ENTRY_HEAD + n)]
        cdef uint32_t* values = entry + <int>ENTRY_HEAD
        memcpy(&stored, entry, sizeof(key))
        if stored != key:
            memcpy(entry, &key, sizeof(key))
            self.derive(field, text, values)
            entry[IS_KNOWN] = values[0] != MISSING and (
                field != UPOS and field != XPOS or self.extractor.has_tag(field, values[0])
            )
        for i in range(n):
            row[columns[i].index] = values[i]
        return entry[IS_KNOWN]

    cdef int derive(self, int field, Span text, uint32_t* values) except -1 nogil:
        cdef bint is_word = field == FORM or field == LEMMA
        cdef uint32_t shape = self.spell(text, is_word) if is_word or self.extractor.columns[field].size() > 1 else 0
        cdef size_t length = self.letters.size(), i, stem = length + 1
        cdef Column column
        if is_word:
            values[0] = self.extractor.if_known(self.hash_letters(field, 0, length))
            if values[0] == MISSING and text.size > <int32_t>length:
                values[0] = self.try_typewritten(field, &shape)
        elif is_empty(text):
            values[0] = MISSING
        else:
            values[0] = as_value(hash_bytes(text))
            if field != FEATS:
                values[0] = self.extractor.if_known(values[0])
        for i in range(1, self.extractor.columns[field].size()):
            column = self.extractor.columns[field][i]
            if column.attribute == PREFIX:
                values[i] = self.hash_letters(field, 0, min(length, <size_t>column.parameter))
            elif column.attribute == SUFFIX:
                values[i] = self.hash_letters(field, length - min(length, <size_t>column.parameter), length)
            elif column.attribute == SHAPE:
                values[i] = shape
            elif column.attribute == FEATURE:
                values[i] = find_feature(text, column.parameter)
            elif column.attribute == CUT:
                values[i] = self.hash_cut(field, &self.extractor.cuts[column.parameter])
            elif column.attribute == NUMBER:
                values[i] = read_number(text)
            elif column.attribute == TAG_SLOT:
                values[i] = self.tag_slot(values[0])
            else:
                stem = self.stem_length(field, values[0] != MISSING) if stem > length else stem
                if not stem:
                    values[i] = MISSING
                elif column.attribute == STEM:
                    values[i] = self.hash_letters(field, 0, stem)
                else:
                    values[i] = self.hash_letters(field, stem, length)
        return 0

    cdef size_t stem_length(self, uint64_t field, bint is_known) noexcept nogil:
        """A known word has all its own prefixes, so it needs a second that does."""
        cdef uint32_t mark = SEVERAL_HAVE if is_known else ONE_HAS
        cdef uint64_t state = field << 32
        cdef size_t size, longest = min(self.letters.size(), <size_t>LONGEST_STEM)
        for size in range(1, longest + 1):
            state = mix(state, self.letters[size - 1])
            if size >= SHORTEST_STEM and self.extractor.if_known(as_value(state) ^ mark) == MISSING:
                longest = size - 1
                break
        return longest if longest >= SHORTEST_STEM else 0

    cdef uint32_t try_typewritten(self, int field, uint32_t* shape) except? 0 nogil:
        """An unknown word with curly quotes or long dashes is taken for the same with straight ones, if that is known."""
        cdef vector[uint32_t] own = self.letters
        cdef string spelling
        cdef uint32_t letter, value
        for letter in own:
            if letter in (0x2018, 0x2019, 0x201A, 0x2BC):
                letter = c"'"
            elif 0x201C <= letter <= 0x201E or letter in (0xAB, 0xBB):
                letter = c'"'
            elif 0x2010 <= letter <= 0x2015:
                letter = c"-"
            self.letters[spelling.size()] = letter
            spelling.push_back(letter if letter < 0x80 else c"a")
        value = self.extractor.if_known(self.hash_letters(field, 0, own.size()))
        if value == MISSING:
            self.letters = own
            return MISSING
        own = self.letters
        shape[0] = self.spell(Span(<const uint8_t*>spelling.data(), spelling.size()), True)
        self.letters = own
        return value

    cdef uint32_t hash_cut(self, int field, vector[Cut]* cuts) noexcept nogil:
        cdef size_t start = 0, end = self.letters.size(), stop, i
        cdef Cut* cut
        for i in range(cuts.size()):
            cut = &cuts[0][i]
            if cut.attribute == PREFIX:
                end = min(end, start + cut.number)
            elif cut.attribute == SUFFIX:
                start = end - min(end - start, cut.number)
            else:
                stop = start
                for _ in range(cut.number + 1):
                    start = stop
                    while start < end and separates(cut, self.letters[start]):
                        start += 1
                    stop = start
                    while stop < end and not separates(cut, self.letters[stop]):
                        stop += 1
                if start == stop:  # parts share their weights, so each absent one needs a value of its own
                    return as_value(mix(field, cut.number << 8))
                end = stop
        return self.hash_letters(field, start, end)

    cdef uint32_t spell(self, Span text, bint fold) except 0 nogil:
        """Puts the text's code points in `letters`, and returns its shape: its runs of Aa0 and other characters."""
        cdef int32_t i = 0
        cdef uint32_t letter, lower, kind, last_kind = 0
        cdef uint64_t shape = 0
        self.letters.clear()
        while i < text.size:
            letter = text.data[i]
            i += 1
            if letter < 0x80:
                lower = letter + 32 * (letter - c"A" < 26u)
                kind = c"0" if letter - c"0" < 10u else c"a" if lower - c"a" < 26u else letter
            else:
                letter &= 0x1F if letter < 0xE0 else 0x0F if letter < 0xF0 else 0x07
                while i < text.size and text.data[i] & 0xC0 == 0x80:
                    letter = letter << 6 | text.data[i] & 0x3F
                    i += 1
                lower = lower_case(letter)
                kind = c"0" if is_decimal(letter) else c"a" if is_letter(letter) else c"?"
            if lower != letter:
                kind = c"A"
            if kind != last_kind:
                shape = mix(shape, kind)
                last_kind = kind
            self.letters.push_back((c"0" if kind == c"0" else lower) if fold else letter)
        return as_value(shape)

    cdef inline uint32_t hash_letters(self, uint64_t state, size_t start, size_t end) noexcept nogil:
        cdef size_t i
        state <<= 32
        for i in range(start, end):
            state = mix(state, self.letters[i])
        return as_value(state)

    cdef uint32_t tag_slot(self, uint32_t tag) noexcept nogil:
        cdef size_t slot
        for slot in range(self.extractor.counted_tags.size()):
            if self.extractor.counted_tags[slot] == tag:
                return slot
        return N_COUNTED - 1

    cdef void count_tags(self, size_t origin, int32_t length) noexcept nogil:
        cdef uint8_t* counts = self.words.counts + origin * N_COUNTED
        cdef uint32_t* slot = self.words.cells + origin * self.words.n_columns + self.extractor.slot_column
        memset(counts - N_COUNTED, 0, 2 * N_COUNTED)
        slot[0] = slot[-self.words.n_columns] = N_COUNTED - 1
        for _ in range(length):
            slot += self.words.n_columns
            counts += N_COUNTED
            memcpy(counts, counts - N_COUNTED, N_COUNTED)
            counts[slot[0]] += 1

    cdef int judge(self, int32_t sentence, int field, Verdict* verdict) except -1 nogil:
        """A column is unusable if most of its distinct tags are unknown, and they are three or more, or one strays."""
        cdef int32_t word
        cdef size_t n_distinct, n_unknown = 0, i
        cdef bint has_strays = False
        cdef Span text
        self.tags.clear()
        for word in range(self.words.first_word[sentence], self.words.first_word[sentence + 1]):
            text = self.cell(word, field)
            if not is_empty(text):
                self.tags.push_back(hash_bytes(text))
        sort(self.tags.begin(), self.tags.end())
        n_distinct = unique(self.tags.begin(), self.tags.end()) - self.tags.begin()
        for i in range(n_distinct):
            if not self.extractor.has_tag(field, as_value(self.tags[i])):
                n_unknown += 1
                has_strays |= self.extractor.has_tag(<int>UPOS + <int>XPOS - field, as_value(self.tags[i]))
        verdict[0] = Verdict(not ((n_unknown >= 3 or has_strays) and 2 * n_unknown > n_distinct), has_strays)
        return 0
