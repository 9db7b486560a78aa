"""Attributes of tokens, for the decisions on sentence ends and on multiword tokens."""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy
from libcpp.algorithm cimport lower_bound
from libcpp.vector cimport vector

from arcwise._core.prose.dictionary cimport Dictionary, Entry, entry_of
from arcwise._core.prose.units cimport (
    CLOSE, DIGIT, EDGE, LONGEST_HASHED, OPEN, QUOTE, SPACE, STOP, Units, as_array, bin_of, hash_of, scrambled, shape_of,
    sum_of,
)
from arcwise._core.scoring.words cimport Words, origin_of

import numpy as np

cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void*)

cdef enum:
    FILTER_BITS = 15
    AHEAD = 64  # tokens whose entries in the dictionary are fetched together

cdef struct Token:
    uint32_t form, shape, suffix, ending, first, last, length, space, frequency, casing, opening, closing
    uint32_t since_stop, until_stop, nesting

cdef struct Candidate:
    uint32_t rule, form, shape, known, multiword, stem, stem_end, stem_known, before, before_end, after, after_end
    uint32_t after_shape, host_known

cdef struct Affix:
    int32_t n_units
    uint32_t value

cdef struct Host:  # the word that has a rule's stem
    uint32_t rule
    Affix head, tail

TOKEN_COLUMNS = (
    *"form shape suffix ending first last length space frequency casing opening closing".split(),
    *"since_stop until_stop nesting".split(),
)
CANDIDATE_COLUMNS = (
    *"rule form shape known multiword stem stem_end stem_known before before_end after after_end after_shape".split(),
    "host_known",
)


cdef inline uint32_t affix_key(uint32_t head, uint32_t tail) noexcept nogil:
    return scrambled(head * 0x85EBCA6Bu + tail)


@cython.final
cdef class Affixes:
    """Finds the rules that fit a token.

    Each is its own hash, then `Units.measure` of the token's head and tail, and of those of the word that has the stem.
    A head of -1 units is the whole token.
    """

    cdef vector[uint64_t] keys  # in order: the key of the affixes, then the rule
    cdef vector[int32_t] lengths  # each distinct pair
    cdef vector[Host] hosts
    cdef vector[uint8_t] filter

    def __init__(self, rules):
        self.filter.resize(1 << FILTER_BITS)
        keys = [affix_key(head[1], tail[1]) for _, head, tail, _, _ in rules]
        self.keys = sorted([key << 32 | rule for rule, key in enumerate(keys)])
        self.lengths = [length for pair in sorted({(rule[1][0], rule[2][0]) for rule in rules}) for length in pair]
        for name, _, _, head, tail in rules:
            self.hosts.push_back(Host(name, Affix(head[0], head[1]), Affix(tail[0], tail[1])))
        for key in keys:
            self.filter[<uint32_t>key >> (32 - FILTER_BITS)] = True


@cython.final
cdef class Tokens:
    """`spans` has each token's first unit and its end. Each paragraph is a sentence of `words`."""

    cdef Units units
    cdef Dictionary dictionary
    cdef const int32_t[:, ::1] spans
    cdef readonly Words words

    def __init__(self, Units units not None, const int32_t[:, ::1] spans, Dictionary dictionary not None):
        cdef vector[int32_t] starts
        cdef int32_t token, paragraph, end = 1
        self.units, self.spans, self.dictionary = units, spans, dictionary
        for token in range(spans.shape[0]):
            if not end <= spans[token, 0] < spans[token, 1] < units.size:
                raise ValueError("the tokens do not fit the text")
            if token == 0 or units.kinds[end] == EDGE:
                starts.push_back(token)
            end = spans[token, 1]
        starts.push_back(spans.shape[0])
        self.words = Words(as_array(starts.data(), starts.size(), np.int32), len(TOKEN_COLUMNS), False)
        with nogil:
            for paragraph in range(self.words.n_sentences):
                self.fill(paragraph)

    cdef void fill(self, int32_t paragraph) noexcept nogil:
        cdef int32_t first = self.words.first_word[paragraph], n = self.words.first_word[paragraph + 1] - first
        cdef Token* rows = <Token*>self.words.cells + origin_of(self.words, paragraph) + 1
        cdef const uint8_t* kinds = self.units.kinds.data()
        cdef int32_t token, start, end, last_stop = -1, depth = 0
        cdef bint is_quoted = False
        cdef Entry* entry
        cdef Token* row
        for token in range(2 * self.words.n_columns):
            (<uint32_t*>(rows - 2))[token] = 0xFF
        for token in range(n):
            if token % AHEAD == 0:
                self.look_ahead(rows + token, first + token, min(n - token, <int32_t>AHEAD))
            row, start, end = rows + token, self.spans[first + token, 0], self.spans[first + token, 1]
            row.shape = shape_of(self.units, start, end)
            row.suffix = hash_of(self.units, max(start, end - 3), end)
            row.ending = hash_of(self.units, max(start, end - 2), end)
            row.first, row.last, row.length = kinds[start], kinds[end - 1], bin_of(end - start)
            row.space = min(kinds[end], <uint8_t>(SPACE + 1))
            entry = entry_of(self.dictionary, row.form)
            row.frequency, row.casing = (entry.frequency + 1) // 2, entry.casing
            row.opening, row.closing = entry.edges >> 4, entry.edges & 15
            if row.first < DIGIT:
                depth = min(max(depth + (row.first == OPEN) - (row.first == CLOSE), 0), 2)
                if row.first == QUOTE and end - start == 1:
                    is_quoted = kinds[start - 1] <= SPACE and kinds[end] > SPACE
            row.nesting, row.since_stop = 2 * (depth > 0) + is_quoted, bin_of(token - last_stop)
            last_stop = token if row.first == STOP else last_stop
        last_stop = n
        for token in range(n - 1, -1, -1):
            rows[token].until_stop = bin_of(last_stop - token)
            last_stop = token if rows[token].first == STOP else last_stop

    cdef inline void look_ahead(self, Token* rows, int32_t first, int32_t n) noexcept nogil:
        cdef int32_t token
        for token in range(n):
            rows[token].form = hash_of(self.units, self.spans[first + token, 0], self.spans[first + token, 1])
            prefetch(&self.dictionary.slots[rows[token].form & self.dictionary.mask])

    def match(self, Affixes affixes not None):
        """A row of attributes for each rule that fits a token, and the (token, rule) of each row."""
        cdef vector[Candidate] rows
        cdef vector[int32_t] pairs
        cdef int32_t token, start, end, head, tail
        cdef size_t pair, place
        cdef uint64_t key
        with nogil:
            for token in range(self.spans.shape[0]):
                start, end = self.spans[token, 0], self.spans[token, 1]
                for pair in range(0, affixes.lengths.size(), 2):
                    head, tail = affixes.lengths[pair], affixes.lengths[pair + 1]
                    if head + tail >= end - start:
                        continue
                    head = end - start if head < 0 else head
                    key = affix_key(sum_of(self.units, start, start + head), sum_of(self.units, end - tail, end))
                    if not affixes.filter[key >> (32 - FILTER_BITS)]:
                        continue
                    place = lower_bound(affixes.keys.begin(), affixes.keys.end(), key << 32) - affixes.keys.begin()
                    while place < affixes.keys.size() and affixes.keys[place] >> 32 == key:
                        pairs.push_back(token)
                        pairs.push_back(<uint32_t>affixes.keys[place])
                        rows.push_back(self.candidate(token, start + head, end - tail, affixes.hosts[pairs.back()]))
                        place += 1
        cdef Words words = Words([0, rows.size()], len(CANDIDATE_COLUMNS), False)
        words.table[:2] = 0
        if rows.size():
            memcpy(<Candidate*>words.cells + 2, rows.data(), rows.size() * sizeof(Candidate))
        return words, as_array(pairs.data(), pairs.size(), np.int32).reshape(-1, 2)

    cdef Candidate candidate(self, int32_t token, int32_t stem_start, int32_t stem_end, Host host) noexcept nogil:
        cdef Candidate row
        cdef int32_t start = self.spans[token, 0], end = self.spans[token, 1]
        row.form, row.shape = hash_of(self.units, start, end), shape_of(self.units, start, end)
        cdef Entry* entry = entry_of(self.dictionary, row.form)
        row.known, row.multiword = (entry.frequency + 1) // 2, entry.multiword
        row.stem = hash_of(self.units, stem_start, stem_end)
        row.stem_end = hash_of(self.units, max(stem_start, stem_end - 2), stem_end)
        row.stem_known = (entry_of(self.dictionary, row.stem).frequency + 1) // 2
        cdef uint32_t value = host.head.value * self.units.powers[min(stem_end - stem_start, <int32_t>LONGEST_HASHED)]
        value += sum_of(self.units, stem_start, stem_end)
        value = value * self.units.powers[min(host.tail.n_units, <int32_t>LONGEST_HASHED)] + host.tail.value
        row.rule, row.host_known = host.rule, (entry_of(self.dictionary, scrambled(value)).frequency + 1) // 2
        row.before = row.before_end = row.after = row.after_end = row.after_shape = 0
        if token and self.units.kinds[start - 1] != EDGE:
            start, end = self.spans[token - 1, 0], self.spans[token - 1, 1]
            row.before, row.before_end = hash_of(self.units, start, end), hash_of(self.units, max(start, end - 2), end)
        if token + 1 < self.spans.shape[0] and self.units.kinds[self.spans[token, 1]] != EDGE:
            start, end = self.spans[token + 1, 0], self.spans[token + 1, 1]
            row.after, row.after_end = hash_of(self.units, start, end), hash_of(self.units, max(start, end - 2), end)
            row.after_shape = shape_of(self.units, start, end)
        return row
