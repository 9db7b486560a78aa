"""The places where a token may end, and a row of attributes for each that is in doubt."""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libcpp.vector cimport vector

from arcwise._core.prose.dictionary cimport Dictionary, entry_of
from arcwise._core.prose.units cimport (
    DIGIT, EDGE, EMOJI, LONGEST_HASHED, LONGEST_SHAPE, LONGEST_TOKEN, LOWER, SPACE, UPPER, Units, as_array, bin_of,
    hash_of, shape_of,
)
from arcwise._core.scoring.words cimport Words

import numpy as np

cdef enum:
    KEY_BITS = 18
    LONGEST_CONTEXT = 24  # units of a run or a chunk
    MOST_PIECES = 16  # of a word that is looked up
    RAREST_COST = 17  # in bits, of a word that training saw once
    UNKNOWN_COST = 24  # of a piece that it never saw
    NO_PATH = 1 << 29
    WIDEST_MARGIN = 18

cdef enum Verdict:
    JOINED
    CUT
    DOUBTED

cdef struct Side:
    uint32_t char1, char2, char3, char4, kind1, kind2, kind3, run1, run2, run3, chunk, shape, known, neighbour
    uint32_t longest, word, word_known

cdef struct Row:
    Side left, right
    uint32_t space, known, spanning, over, margin

cdef struct Gap:
    int32_t end, start  # of the piece before it and of the piece after it, in units
    int32_t row  # or -1 for a certain cut

cdef struct Match:
    int32_t first, last, cost  # the gaps on its two sides
    uint32_t key

N_KEYS = 1 << KEY_BITS
SIDE = "char1 char2 char3 char4 kind1 kind2 kind3 run1 run2 run3 chunk shape known neighbour longest word word_known"
COLUMNS = (*[f"{side}_{name}" for side in ("left", "right") for name in SIDE.split()],
           "space", "known", "spanning", "over", "margin")


cdef inline uint32_t pair_key(Units units, int32_t end, int32_t start) noexcept nogil:
    return (<uint32_t>units.kinds[end - 1] << 6 | units.kinds[start]) << 1 | (start > end)


cdef inline uint32_t context_key(Units units, int32_t end, int32_t start) noexcept nogil:
    return hash_of(units, end - 2, start + 2) >> (32 - KEY_BITS) | 1 << 13  # above every pair's


cdef inline Verdict usual_verdict(uint8_t before, uint8_t after, bint has_space) noexcept nogil:
    if has_space or before == EMOJI or after == EMOJI:
        return CUT
    return JOINED if before >= DIGIT and (before == after or before == UPPER and after == LOWER) else DOUBTED


def survey(Units units not None):
    """For each pair of neighbours: the second unit, whether it is usually cut off, and the two keys that doubt that."""
    cdef vector[uint32_t] rows
    cdef int32_t start, end
    cdef Verdict verdict
    for start in range(1, units.size):
        if units.kinds[start] > SPACE and units.kinds[start - 1] != EDGE:
            end = start - (units.kinds[start - 1] == SPACE)
            verdict = usual_verdict(units.kinds[end - 1], units.kinds[start], start > end)
            if verdict != DOUBTED and units.kinds[end - 1] != EMOJI != units.kinds[start]:
                rows.push_back(start)
                rows.push_back(verdict)
                rows.push_back(pair_key(units, end, start))
                rows.push_back(context_key(units, end, start))
    return as_array(rows.data(), rows.size(), np.uint32).reshape(-1, 4)


cdef inline int32_t reach(Units units, int32_t unit, int32_t step, bint is_run) noexcept nogil:
    """The last unit, going by `step`, of the run of one class or of the chunk between spaces that starts at `unit`."""
    cdef uint8_t kind = units.kinds[unit], other
    for _ in range(<int32_t>LONGEST_CONTEXT if kind > SPACE else 0):
        other = units.kinds[unit + step]
        if other <= SPACE or is_run and other != kind and not (LOWER <= min(kind, other) and max(kind, other) <= UPPER):
            break
        unit += step
    return unit


cdef inline uint32_t hash_between(Units units, int32_t a, int32_t b) noexcept nogil:
    return hash_of(units, min(a, b), max(a, b) + 1)


cdef inline int32_t describe(Side* side, Units units, Dictionary dictionary, int32_t unit, int32_t step) noexcept nogil:
    """Fills in what lies from `unit` outwards, and returns the far end of its chunk."""
    cdef int32_t i, near = unit, far
    for i in range(4):
        (&side.char1)[i] = hash_of(units, unit + i * step, unit + i * step + 1)
    for i in range(3):
        (&side.kind1)[i] = units.kinds[unit + i * step]
        far = reach(units, near, step, True)
        (&side.run1)[i] = hash_between(units, near, far)
        near = far + step * (units.kinds[far] != EDGE)
    far = reach(units, unit, step, False)
    side.chunk = hash_between(units, unit, far)
    near = unit if step > 0 else max(far, unit + 1 - LONGEST_SHAPE)
    side.shape = shape_of(units, near, max(unit, far) + 1)
    side.known = (entry_of(dictionary, side.chunk).frequency + 1) // 2
    near = far + step * (1 + (units.kinds[far + step] == SPACE))
    side.neighbour = hash_between(units, near, reach(units, near, step, False))
    side.longest = side.word = side.word_known = 0
    return far


@cython.final
cdef class Gaps:
    """`doubts` has a byte for each key of `survey`. `kept` are the spans of bytes, in order, that are one token each."""

    cdef Units units
    cdef Dictionary dictionary
    cdef vector[Gap] gaps
    cdef vector[Match] matches
    cdef vector[int32_t] forward, backward, crossing  # the least costs: up to a gap, from it, and of all paths over it
    cdef int32_t n_rows
    cdef Row* rows
    cdef readonly Words words

    def __init__(self, Units units not None, const uint8_t[::1] doubts, Dictionary dictionary not None,
                 const int32_t[:, ::1] kept):
        cdef size_t gap, first = 0
        if doubts.shape[0] != N_KEYS or kept.shape[1] != 2:
            raise ValueError("the doubts have the wrong size")
        self.units, self.dictionary = units, dictionary
        with nogil:
            self.find(&doubts[0], kept)
        self.words = Words([0, self.n_rows], len(COLUMNS), False)
        self.words.table[:2] = 0
        self.rows = <Row*>self.words.cells + 2
        with nogil:
            for gap in range(1, self.gaps.size()):
                if self.gaps[gap].row >= 0:
                    self.fill(self.gaps[gap])
                    continue
                if gap > first + 1:
                    self.match_words(&self.gaps[first], gap - first)
                first = gap

    cdef int find(self, const uint8_t* doubts, const int32_t[:, ::1] kept) except -1 nogil:
        cdef const uint8_t* kinds = self.units.kinds.data()
        cdef const int32_t* offsets = self.units.offsets.data()
        cdef int32_t start, end = 0, span = 0, n_spans = kept.shape[0], next_kept = kept[0, 0] if n_spans else NO_PATH
        cdef Verdict verdict
        cdef bint is_seldom_cut = not doubts[(LOWER << 6 | LOWER) << 1]
        cdef int32_t limit = 0
        self.gaps.reserve(self.units.size // 3)
        for start in range(1, self.units.size):
            if kinds[start] <= SPACE:
                continue
            if kinds[start] == kinds[start - 1] == LOWER and is_seldom_cut and offsets[start] < limit and (
                not doubts[context_key(self.units, start, start)]
            ):
                end = start + 1  # the usual case, which the rest would join too
                continue
            verdict = usual_verdict(kinds[end - 1], kinds[start], start > end) if kinds[start - 1] != EDGE else CUT
            if kinds[start - 1] != EDGE and (
                doubts[pair_key(self.units, end, start)] | doubts[context_key(self.units, end, start)]
            ) and kinds[end - 1] != EMOJI != kinds[start]:
                verdict = DOUBTED
            if offsets[start] >= next_kept:
                verdict = CUT if kinds[start - 1] == EDGE or offsets[end - 1] < next_kept else JOINED
                while span < n_spans and offsets[start] >= kept[span, 1]:
                    verdict, span = CUT, span + 1
                    next_kept = kept[span, 0] if span < n_spans else NO_PATH
            if verdict == JOINED and offsets[start] - offsets[self.gaps.back().start] >= LONGEST_TOKEN:
                verdict = CUT
            if verdict != JOINED:
                self.gaps.push_back(Gap(end, start, self.n_rows if verdict == DOUBTED else -1))
                self.n_rows += verdict == DOUBTED
            end, limit = start + 1, min(next_kept, offsets[self.gaps.back().start] + LONGEST_TOKEN)
        self.gaps.push_back(Gap(end, self.units.size, -1))
        return 0

    cdef inline void fill(self, Gap gap) noexcept nogil:
        cdef Row* row = self.rows + gap.row
        cdef int32_t first = describe(&row.left, self.units, self.dictionary, gap.end - 1, -1)
        cdef int32_t last = describe(&row.right, self.units, self.dictionary, gap.start, 1)
        row.space, row.spanning, row.over = gap.start > gap.end, 0, 0
        row.known = (entry_of(self.dictionary, hash_between(self.units, first, last)).frequency + 1) // 2

    cdef int match_words(self, const Gap* gaps, int32_t n_pieces) except -1 nogil:
        """Between two certain cuts: the known words around each gap, and what the cheapest paths through them say."""
        cdef int32_t first, last, gap, cost, length
        cdef uint32_t key, frequency
        cdef Match match
        cdef Row* row
        self.matches.clear()
        self.forward.assign(n_pieces + 1, NO_PATH)
        self.backward.assign(n_pieces + 1, NO_PATH)
        self.crossing.assign(n_pieces + 1, NO_PATH)
        self.forward[0] = self.backward[n_pieces] = 0
        for first in range(n_pieces):
            for last in range(first + 1, min(first + MOST_PIECES, n_pieces) + 1):
                length = gaps[last].end - gaps[first].start
                if length > LONGEST_HASHED and last > first + 1:
                    break
                key = hash_of(self.units, gaps[first].start, gaps[last].end)
                frequency = entry_of(self.dictionary, key).frequency
                if not frequency and last > first + 1:
                    continue
                cost = max(RAREST_COST + 1 - <int32_t>frequency, 2) if frequency else UNKNOWN_COST
                self.matches.push_back(Match(first, last, cost, key))
                if last < n_pieces:
                    note(&self.rows[gaps[last].row].left, key, frequency, length, self.forward[first] + cost,
                         &self.forward[last])
                else:
                    self.forward[last] = min(self.forward[last], self.forward[first] + cost)
        for gap in range(<int32_t>self.matches.size() - 1, -1, -1):
            match = self.matches[gap]
            length, cost = gaps[match.last].end - gaps[match.first].start, match.cost + self.backward[match.last]
            if match.first:
                frequency = 0 if match.cost == UNKNOWN_COST else RAREST_COST + 1 - match.cost
                note(&self.rows[gaps[match.first].row].right, match.key, frequency, length, cost,
                     &self.backward[match.first])
            for first in range(match.first + 1, match.last):
                row = &self.rows[gaps[first].row]
                row.spanning = max(row.spanning, bin_of(length))
                if self.forward[match.first] + cost < self.crossing[first]:
                    self.crossing[first], row.over = self.forward[match.first] + cost, match.key
        for gap in range(1, n_pieces):
            cost = min(max(self.crossing[gap] - self.forward[gap] - self.backward[gap], -WIDEST_MARGIN), WIDEST_MARGIN)
            self.rows[gaps[gap].row].margin = (cost + WIDEST_MARGIN) // 3 + (self.crossing[gap] == NO_PATH)
        return 0

    @property
    def doubted(self):
        """For each row, the unit after its gap."""
        return np.array([gap.start for gap in self.gaps if gap.row >= 0], np.int32)

    def cut(self, const float[::1] scores):
        """Each token's first unit and its end, given a score for each row that is above 0 for a cut."""
        cdef vector[int32_t] spans
        cdef Gap gap
        cdef int32_t start = self.gaps[0].start
        cdef size_t i
        if scores.shape[0] != self.n_rows:
            raise ValueError("expected a score for each row")
        with nogil:
            spans.reserve(2 * self.gaps.size())
            for i in range(1, self.gaps.size()):
                gap = self.gaps[i]
                if gap.row < 0 or scores[gap.row] > 0 or (
                    self.units.offsets[gap.start] - self.units.offsets[start] >= LONGEST_TOKEN
                ):
                    spans.push_back(start)
                    spans.push_back(gap.end)
                    start = gap.start
        return as_array(spans.data(), spans.size(), np.int32).reshape(-1, 2)


cdef inline void note(Side* side, uint32_t key, uint32_t frequency, int32_t length, int32_t cost, int32_t* least
                      ) noexcept nogil:
    if frequency:
        side.longest = max(side.longest, bin_of(length))
    if cost < least[0]:
        least[0], side.word, side.word_known = cost, key, (frequency + 1) // 2
