"""Writes the formats that are CoNLL-U with less in it."""

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memchr, memcmp
from libcpp.string cimport string
from libcpp.vector cimport vector

from arcwise._core.text.batch cimport DEPS, MISC, UPOS, XPOS, Span
from arcwise._core.text.bytescan cimport Line, split_line
from arcwise._core.text.cells cimport NOT_A_NUMBER, cell_end, is_blank, number_in, split_cells
from arcwise._core.text.lines cimport skip_margin

cdef enum:
    N_FIELDS = 10
    HEAD_PROB_BYTES = 9  # of "HeadProb="
    # What else is counted, after the fields:
    COMMENT = 10
    MULTIWORD = 11
    EMPTY_NODE = 12
    PHEAD = 13
    FURTHER = 14
    N_KINDS = 15

KINDS = [
    *[f"{name} values" for name in "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC".split()],
    "comments", "multiword tokens", "empty nodes", "PHEAD and PDEPREL values", "words' other columns",
]


cdef inline void drop(Span* cell, int64_t* count) noexcept nogil:
    count[0] += not is_blank(cell[0])
    cell[0] = Span(<const uint8_t*>b"_", 1)


cdef bint declares_further_columns(const uint8_t* comment, size_t size) noexcept nogil:
    cdef const uint8_t* end = comment + size
    cdef const uint8_t* key = skip_margin(comment + 1, end)
    cdef Span cell
    if end - key < 14 or memcmp(key, b"global.columns", 14):
        return False
    key = <const uint8_t*>memchr(key, c'=', end - key)
    return key != NULL and split_cells(skip_margin(key + 1, end), end, &cell, 1, True).n_filled > N_FIELDS


cdef Span head_probability(Span misc) noexcept nogil:
    """The value of HeadProb, which is empty if there is none."""
    cdef const uint8_t* at = misc.data
    cdef const uint8_t* end = at + misc.size
    cdef const uint8_t* stop
    while end - at > HEAD_PROB_BYTES:
        stop = <const uint8_t*>memchr(at, c'|', end - at)
        if stop == NULL:
            stop = end
        if memcmp(at, b"HeadProb=", HEAD_PROB_BYTES) == 0:
            return Span(at + <int>HEAD_PROB_BYTES, stop - at - <int>HEAD_PROB_BYTES)
        at = stop + 1
    return Span(end, 0)


def select_columns(bytes text, vector[int] fields, *, bint is_conllu, bint adds_confidence=False):
    """Rewrites the CoNLL-U of the reader or writer with these fields. Returns it, and counts of what is lost.

    Only CoNLL-U has DEPS, MISC and lines other than words, and only the others have PHEAD (a ninth column that is a
    number) and PDEPREL. Where there is no column for UPOS, it stands in for a missing XPOS. With
    `adds_confidence`, a word that has HeadProb gets it as one more column.
    """
    cdef const uint8_t* at = text
    cdef const uint8_t* end = at + len(text)
    cdef const uint8_t* start
    cdef Span cells[N_FIELDS]
    cdef vector[uint8_t] is_kept = vector[uint8_t](<size_t>N_FIELDS)
    cdef vector[int64_t] n_lost = vector[int64_t](<size_t>N_KINDS)
    cdef Span confidence = Span(NULL, 0)
    cdef Line line
    cdef string out
    cdef int field, kind
    cdef size_t cell_start
    if fields.empty() or not set(fields) <= set(range(N_FIELDS)):
        raise ValueError("no such fields")
    for field in fields:
        is_kept[field] = True
    with nogil:
        out.reserve(end - at)
        while at < end:
            split_line(at, end, &line)
            start, at = at, min(at + line.size + 1, end)
            if line.size == 0:
                out.push_back(c'\n')
                continue
            if start[0] == c'#':
                kind = COMMENT
            elif line.n_tabs < N_FIELDS - 1:  # of a skipped sentence
                out.append(<const char*>start, at - start)
                continue
            elif memchr(start, c'-', line.tabs[0]):
                kind = MULTIWORD
            else:
                kind = EMPTY_NODE if memchr(start, c'.', line.tabs[0]) else 0
            if kind:
                if is_conllu and kind != COMMENT:
                    out.append(<const char*>start, cell_end(start, &line, N_FIELDS - 1)).push_back(c'\n')
                elif is_conllu and not declares_further_columns(start, line.size):
                    out.append(<const char*>start, at - start)
                else:
                    n_lost[kind] += 1
                continue

            cell_start = 0
            for field in range(N_FIELDS):
                cells[field] = Span(start + cell_start, cell_end(start, &line, field) - cell_start)
                cell_start += cells[field].size + 1
            n_lost[<int>FURTHER] += line.n_tabs >= N_FIELDS
            if adds_confidence:
                confidence = head_probability(cells[<int>MISC])
                if confidence.size and confidence.size + HEAD_PROB_BYTES == cells[<int>MISC].size:
                    cells[<int>MISC] = Span(<const uint8_t*>b"_", 1)
            if number_in(cells[<int>DEPS]) != NOT_A_NUMBER:
                if is_conllu or not is_kept[<int>DEPS]:
                    drop(&cells[<int>DEPS], &n_lost[<int>PHEAD])
                    drop(&cells[<int>MISC], &n_lost[<int>PHEAD])
            elif not is_conllu:
                drop(&cells[<int>DEPS], &n_lost[<int>DEPS])
                drop(&cells[<int>MISC], &n_lost[<int>MISC])
            if not is_kept[<int>UPOS] and is_blank(cells[<int>XPOS]):
                cells[<int>UPOS], cells[<int>XPOS] = cells[<int>XPOS], cells[<int>UPOS]
            for field in range(1, N_FIELDS):  # the order of the lines keeps the IDs
                n_lost[field] += not is_kept[field] and not is_blank(cells[field])
            for field in fields:
                out.append(<const char*>cells[field].data, cells[field].size)
                out.push_back(c'\t')
            if confidence.size:
                out.append(<const char*>confidence.data, confidence.size)
                out.push_back(c'\t')
            out[out.size() - 1] = c'\n'
    return <bytes>out, {name: count for name, count in zip(KINDS, n_lost) if count}
