"""Turns a block of CoNLL-U or CoNLL-X, as people save it, into a Batch.

Nothing is carried from one sentence to the next, so a file reads the same wherever it is cut into blocks.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memchr, memcmp, memcpy
from libcpp.string cimport string
from libcpp.vector cimport vector

from arcwise._core.text.batch cimport N_OFFSETS, PADDING, Batch, Multiword, Sentence, Span, seal
from arcwise._core.text.bytescan cimport Line, copy_loosely, count_byte, split_line
from arcwise._core.text.lines cimport is_bom, is_gap, is_line_end, next_line, skip_margin

import unicodedata

from arcwise._core.text.batch import find_sent_id
from arcwise.errors import DataError

cdef extern from "text/nonascii.h" namespace "nonascii" nogil:
    string excerpts(const uint8_t* text, size_t size) except +
    string distinct_excerpts(const uint8_t* text, size_t size) except +
    string replace_excerpts(const uint8_t* text, size_t size, const string& lines) except +

cdef enum:
    N_COLUMNS = 10
    WORD_LIMIT = 10000
    LINE_LIMIT = 16 << 20
    SENTENCE_LIMIT = 32 << 20
    NOT_A_NUMBER = -1

MAX_WORDS = WORD_LIMIT
MAX_LINE_BYTES = LINE_LIMIT
MAX_SENTENCE_BYTES = SENTENCE_LIMIT

COLUMN_NAMES = [
    ["ID"], ["FORM"], ["LEMMA"], ["UPOS", "UPOSTAG", "CPOSTAG"], ["XPOS", "XPOSTAG", "POSTAG"], ["FEATS"], ["HEAD"],
    ["DEPREL"], ["DEPS", "PHEAD"], ["MISC", "PDEPREL"],
]

cdef enum Kind:
    COLUMNS_HEADER  # not yet known to be a fault
    BAD_ENCODING
    NOT_CONLL
    ODD_COLUMNS
    UNEVEN_COLUMNS
    WRONG_ID
    WRONG_RANGE
    UNFINISHED_RANGE
    WRONG_EMPTY_NODE
    NO_WORDS
    TOO_MANY_WORDS
    LINE_TOO_LONG
    SENTENCE_TOO_LONG

cdef struct Place:
    int64_t line
    const uint8_t* start

cdef struct Fault:
    Kind kind
    Place place
    const uint8_t* sentence
    int64_t found
    int64_t expected


cdef inline int32_t read_number(const uint8_t** at, const uint8_t* end) noexcept nogil:
    cdef const uint8_t* start = at[0]
    cdef int32_t number = 0
    while at[0] < end and at[0] - start < 9 and c'0' <= at[0][0] <= c'9':
        number = 10 * number + at[0][0] - c'0'
        at[0] += 1
    return number if at[0] > start else NOT_A_NUMBER


cdef inline Span trimmed(const uint8_t* start, const uint8_t* end) noexcept nogil:
    while start < end and start[0] == c' ':
        start += 1
    while start < end and (end - 1)[0] == c' ':
        end -= 1
    return Span(start, end - start)


cdef int32_t split_cells(const uint8_t* at, const uint8_t* end, Span* cells) noexcept nogil:
    """Fills the first N_COLUMNS cells of an untidy line, and returns how many columns it has."""
    cdef const uint8_t* last = end
    cdef const uint8_t* stop
    cdef int32_t n_cells = 0, n_filled = 0
    cdef Span cell
    while last > at and is_gap((last - 1)[0]):
        last -= 1
    cdef uint8_t separator = c'\t' if memchr(at, c'\t', last - at) else c' '
    if separator == c' ':
        end = last
    while True:
        stop = <const uint8_t*>memchr(at, separator, end - at)
        if stop == NULL:
            stop = end
        cell = trimmed(at, stop)
        if cell.size or separator == c'\t':
            if cell.size == 0 and 1 <= n_cells <= 2:
                cell = Span(at, stop - at)  # some tokenisers make words of white space
            if n_cells < N_COLUMNS:
                cells[n_cells] = cell
            n_cells += 1
            if cell.size:
                n_filled = n_cells
        if stop == end:
            break
        at = stop + 1
    if n_cells > N_COLUMNS:
        return max(n_filled, <int32_t>N_COLUMNS)
    return n_cells - 1 if n_cells > n_filled and (n_cells == 7 or n_cells == 9) else n_cells


cdef inline bint is_known_layout(int32_t n_columns) noexcept nogil:
    return n_columns == N_COLUMNS or n_columns == 8 or n_columns == 6


@cython.final
cdef class Scanner:
    """One pass over a block, without the GIL. Faults are put into words afterwards."""

    cdef Batch batch
    cdef const uint8_t* at
    cdef const uint8_t* end
    cdef int64_t line  # of `at`
    cdef bint skip_invalid
    cdef bint has_limits
    cdef vector[int64_t] undecodable  # lines, last first
    cdef vector[Fault] faults
    # The sentence being read:
    cdef Place start
    cdef Place body  # its first token line; `start` is NULL until there is one
    cdef Place last_range
    cdef Sentence sentence
    cdef int32_t n_words
    cdef int32_t n_tokens
    cdef int32_t n_columns
    cdef int32_t range_end

    cdef inline uint8_t* room(self, size_t size) except NULL nogil:
        cdef size_t needed = self.batch.size + size + PADDING
        if needed > self.batch.storage.size():
            self.batch.storage.resize(needed + needed // 4)
        return self.batch.storage.data() + self.batch.size

    cdef inline int write_line(self, const uint8_t* start, size_t size) except -1 nogil:
        cdef uint8_t* out = self.room(size + 1)
        if <size_t>(self.end - start) >= size + PADDING:
            copy_loosely(out, start, size)
        else:
            memcpy(out, start, size)
        out[size] = c'\n'
        self.batch.size += size + 1
        return 0

    cdef int fault(self, Kind kind, Place place, int64_t found=0, int64_t expected=0) except -1 nogil:
        """Returns False, as do the methods below when they meet a fault."""
        self.faults.push_back(Fault(kind, place, self.start.start, found, expected))
        return False

    cdef int run(self) except -1 nogil:
        cdef size_t n_multiwords
        while self.at < self.end:
            n_multiwords = self.batch.multiwords.size()
            if self.read_sentence():
                continue
            self.batch.size = self.sentence.start
            self.batch.offsets.resize(<size_t>self.batch.first_word.back() * N_OFFSETS)
            self.batch.multiwords.resize(n_multiwords)
            if not self.skip_invalid or not self.copy_sentence():
                break
        return 0

    cdef int copy_sentence(self) except -1 nogil:
        """Passes the current sentence through as it is."""
        cdef Line line
        cdef const uint8_t* start
        self.at, self.line = self.start.start, self.start.line
        while self.at < self.end:
            start = self.at
            split_line(start, self.end, &line)
            if start + line.size - self.start.start > SENTENCE_LIMIT:
                return self.fault(SENTENCE_TOO_LONG, self.start)
            self.at = next_line(start + line.size, self.end)
            self.line += 1
            if skip_margin(start, start + line.size) == start + line.size:
                break
            if is_bom(start, self.end):
                self.write_line(start + 3, line.size - 3)
            else:
                self.write_line(start, line.size)
        self.write_line(self.at, 0)
        while not self.undecodable.empty() and self.undecodable.back() < self.line:
            self.undecodable.pop_back()
        return True

    cdef int read_sentence(self) except -1 nogil:
        """Reads up to and including the next blank line."""
        cdef Line line
        cdef Place place
        cdef const uint8_t* start
        cdef const uint8_t* end
        self.start = Place(self.line, self.at)
        self.sentence.start = self.batch.size
        self.n_words = self.n_tokens = self.range_end = 0
        while self.at < self.end:
            place = Place(self.line, self.at)
            split_line(self.at, self.end, &line)
            end = self.at + line.size
            if self.has_limits:
                if line.size > LINE_LIMIT:
                    return self.fault(LINE_TOO_LONG, place)
                if end - self.start.start > SENTENCE_LIMIT:
                    return self.fault(SENTENCE_TOO_LONG, self.start)
            if not self.undecodable.empty() and self.undecodable.back() == self.line:
                return self.fault(BAD_ENCODING, place)
            start = skip_margin(self.at, end)
            self.at = next_line(end, self.end)
            self.line += 1
            if start == end:
                break
            if start[0] == c'#':
                self.read_comment(place, start, end)
            elif not self.read_token(place, start, &line):
                return False
        return self.finish_sentence()

    cdef int read_comment(self, Place place, const uint8_t* start, const uint8_t* end) except -1 nogil:
        cdef const uint8_t* key = skip_margin(start + 1, end)
        if end - key >= 14 and memcmp(key, b"global.columns", 14) == 0:
            self.fault(COLUMNS_HEADER, place)
        return self.write_line(start, end - start)

    cdef inline int read_token(self, Place place, const uint8_t* start, Line* line) except -1 nogil:
        cdef uint32_t offsets[N_OFFSETS]
        cdef uint32_t base = self.batch.size
        cdef int32_t n_columns = N_COLUMNS, i
        if line.n_tabs == N_COLUMNS - 1 and line.is_tidy and start == place.start:
            offsets[0] = base
            for i in range(N_COLUMNS - 1):
                offsets[i + 1] = base + line.tabs[i] + 1
            self.write_line(start, line.size)
        else:
            n_columns = self.write_tidied(start, place.start + line.size, offsets)
        offsets[N_COLUMNS] = self.batch.size

        cdef const uint8_t* at = self.batch.storage.data() + base
        cdef const uint8_t* id_end = self.batch.storage.data() + offsets[1] - 1
        cdef int32_t first = read_number(&at, id_end), second = 0
        cdef uint8_t mark = at[0]
        if mark == c'-' or mark == c'.':
            at += 1
            second = read_number(&at, id_end)
        if first == NOT_A_NUMBER or second == NOT_A_NUMBER or at != id_end:
            return self.fault(NOT_CONLL, place, n_columns)

        if self.n_tokens == 0:
            self.body, self.n_columns = place, n_columns
            self.sentence.body, self.sentence.line = base, place.line
        elif n_columns != self.n_columns:
            if is_known_layout(self.n_columns) and (self.n_tokens > 1 or n_columns != N_COLUMNS):
                return self.fault(UNEVEN_COLUMNS, place, n_columns, self.n_columns)
            if is_known_layout(n_columns):
                return self.fault(UNEVEN_COLUMNS, self.body, self.n_columns, n_columns)
            return self.fault(ODD_COLUMNS, self.body, self.n_columns)
        self.n_tokens += 1

        if mark == c'.':
            if first != self.n_words or second == 0:
                return self.fault(WRONG_EMPTY_NODE, place, first, self.n_words)
        elif first != self.n_words + 1:
            return self.fault(WRONG_ID, place, first, self.n_words + 1)
        elif mark == c'-':
            if second < first or first <= self.range_end:
                return self.fault(WRONG_RANGE, place)
            self.range_end, self.last_range = second, place
            i = self.batch.first_word.back() - 1
            self.batch.multiwords.push_back(Multiword(i + first, i + second, offsets[1], offsets[2] - offsets[1] - 1))
        elif first > WORD_LIMIT:
            return self.fault(TOO_MANY_WORDS, place)
        else:
            self.n_words = first
            self.batch.offsets.insert(self.batch.offsets.end(), &offsets[0], &offsets[0] + <int>N_OFFSETS)
        return True

    cdef int write_tidied(self, const uint8_t* start, const uint8_t* end, uint32_t* offsets) except -1 nogil:
        """Writes a line as ten cells, and returns how many columns it had."""
        cdef Span cells[N_COLUMNS]
        cdef int32_t n_columns = split_cells(start, end, cells), i
        cdef uint8_t* out = self.room(end - start + 2 * N_COLUMNS)
        cdef uint8_t* base = self.batch.storage.data()
        for i in range(N_COLUMNS):
            offsets[i] = out - base
            if i < n_columns and cells[i].size:
                memcpy(out, cells[i].data, cells[i].size)
                out += cells[i].size
            else:
                out[0] = c'_'
                out += 1
            out[0] = c'\t'
            out += 1
        (out - 1)[0] = c'\n'
        self.batch.size = out - base
        return n_columns

    cdef int finish_sentence(self) except -1 nogil:
        if self.n_tokens == 0:
            return True  # lone comments get no blank line, which would make an empty sentence of them
        if not is_known_layout(self.n_columns):
            return self.fault(ODD_COLUMNS, self.body, self.n_columns)
        if self.range_end > self.n_words:
            return self.fault(UNFINISHED_RANGE, self.last_range, self.range_end, self.n_words)
        if self.n_words == 0:
            return self.fault(NO_WORDS, self.body)
        self.write_line(self.at, 0)
        self.sentence.end = self.batch.size
        self.batch.sentences.push_back(self.sentence)
        self.batch.first_word.push_back(self.batch.first_word.back() + self.n_words)
        return True


cdef Scanner run_scanner(const uint8_t[::1] block, int64_t line, bint skip_invalid, bint has_limits, undecodable):
    cdef Scanner scanner = Scanner()
    cdef size_t size = block.shape[0]
    scanner.batch = Batch()
    scanner.line, scanner.skip_invalid, scanner.has_limits = line, skip_invalid, has_limits
    scanner.undecodable = undecodable[::-1]
    if size:
        scanner.at = &block[0]
        scanner.end = scanner.at + size
        with nogil:
            scanner.batch.storage.resize(min(size, <size_t>LINE_LIMIT) + 2 * PADDING)
            scanner.batch.offsets.reserve(min(size, <size_t>LINE_LIMIT) // 3)  # for lines of 33 bytes
            scanner.run()
    seal(scanner.batch)
    return scanner


cpdef list undecodable_lines(const uint8_t[::1] block, int64_t line_number):
    cdef const uint8_t* at = &block[0]
    cdef const uint8_t* end = at + block.shape[0]
    cdef Line line
    cdef list lines = []
    while at < end:
        split_line(at, end, &line)
        try:
            (<const char*>at)[:line.size].decode("utf-8")
        except UnicodeDecodeError:
            lines.append(line_number)
        at = next_line(at + line.size, end)
        line_number += 1
    return lines


cdef str explain(Fault fault, bytes line, str encoding):
    """The cause and remedy of a fault in this line; None if it turns out to be none."""
    found, expected = fault.found, fault.expected
    text = line.decode(errors="replace").lstrip("\ufeff \t")
    token_id = "".join(text.split(maxsplit=1)[:1])[:40]
    columns = f"{found} column{'' if found == 1 else 's'}"
    if fault.kind == COLUMNS_HEADER:
        key, _, value = text.partition("=")
        names = value.upper().split()
        if "".join(key.split()) != "#global.columns" or (
            is_known_layout(len(names)) and all([name in known for name, known in zip(names, COLUMN_NAMES)])
        ):
            return None
        usual = " ".join([known[0] for known in COLUMN_NAMES])
        return f"global.columns declares {' '.join(names)[:200]}; rearrange the columns as {usual}"
    if fault.kind == BAD_ENCODING or fault.kind == NOT_CONLL and "\0" in text:
        return f"this line is not {encoding.upper()}; name the file's encoding with --encoding, as in latin-1 or utf-16"
    if fault.kind == NOT_CONLL:
        if is_known_layout(found) and "\t" in text:
            return f"this line is not CoNLL: it starts with {token_id!r} where an ID such as 1, 1-2 or 1.1 belongs"
        return (
            f"this line is not CoNLL ({text[:40]!r}); expected CoNLL-U or CoNLL-X: one word per line in "
            "tab-separated columns (ID, FORM, LEMMA, ...) and a blank line after each sentence"
        )
    if fault.kind == ODD_COLUMNS:
        return f"this line has {columns}; CoNLL-U and CoNLL-X have 10 (or only the first 6 or 8), separated by tabs"
    if fault.kind == UNEVEN_COLUMNS:
        return f"this line has {columns} where the others have {expected}; use one tab between cells, _ for empty ones"
    if fault.kind == WRONG_ID and found == 1:
        return "IDs start again, so a blank line is missing before this sentence"
    if fault.kind == WRONG_ID:
        remedy = "remove any blank line inside the sentence, and " if expected == 1 and found else ""
        return f"ID {token_id} where {expected} was expected; {remedy}number the words of each sentence 1, 2, 3, ..."
    if fault.kind == WRONG_RANGE:
        return f"the multiword token {token_id} runs backwards or overlaps the one before it"
    if fault.kind == UNFINISHED_RANGE:
        return f"the multiword token {token_id} runs past the sentence's last word, {expected}"
    if fault.kind == WRONG_EMPTY_NODE:
        return f"ID {token_id} where {expected + 1}, or an empty node such as {expected}.1, was expected"
    if fault.kind == NO_WORDS:
        return "this sentence has empty nodes but no words"
    if fault.kind == TOO_MANY_WORDS:
        return f"this sentence has more than {MAX_WORDS:,} words; split it"
    if fault.kind == LINE_TOO_LONG:
        return f"this line is longer than {MAX_LINE_BYTES >> 20} MB; CoNLL has one word per line"
    return f"no blank line in the {MAX_SENTENCE_BYTES >> 20} MB from here; put one after each sentence"


cdef int report_faults(Scanner scanner, str file, str encoding) except -1:
    cdef Fault fault
    cdef Line line
    for fault in scanner.faults:
        split_line(fault.place.start, scanner.end, &line)
        cause = explain(fault, (<const char*>fault.place.start)[:min(line.size, 4096)], encoding)
        if cause is None:
            continue
        sent_id = find_sent_id(leading_comments(fault.sentence, scanner.end))
        error = DataError(cause, file=file, line=fault.place.line, sentence=sent_id)
        if (
            not scanner.skip_invalid
            or fault.kind == COLUMNS_HEADER
            or fault.kind == SENTENCE_TOO_LONG
            or fault.kind == BAD_ENCODING and encoding != "utf-8"  # transcoding has lost the bytes
        ):
            raise error
        scanner.batch.problems.append(error)
    return 0


cdef bytes leading_comments(const uint8_t* start, const uint8_t* end):
    cdef Line line
    start = skip_margin(start, end)
    cdef const uint8_t* at = start
    end = min(end, start + 65536)
    while at < end and at[0] == c'#':
        split_line(at, end, &line)
        at = next_line(at + line.size, end)
    return (<const char*>start)[:at - start]


cdef str non_ascii_sample(Batch batch):
    cdef string sample
    with nogil:
        sample = distinct_excerpts(batch.data, batch.size)
    return sample.decode("utf-8")


cdef Batch normalised(Batch batch):
    cdef Batch source = batch.select(range(batch.n_sentences)) if batch.problems else batch
    cdef string text
    cdef Py_ssize_t i
    with nogil:
        text = excerpts(source.data, source.size)
    text = <bytes>unicodedata.normalize("NFC", text.decode("utf-8")).encode()
    with nogil:
        text = replace_excerpts(source.data, source.size, text)
    cdef Batch result = run_scanner(<bytes>text, 1, False, False, []).batch  # NFC can lengthen a line past the limit
    for i in range(result.n_sentences):
        result.sentences[i].line = batch.sentences[i].line
    result.files = batch.files
    return result


def scan(const uint8_t[::1] block, str file, int64_t first_line, *, bint skip_invalid, str encoding):
    """Reads whole sentences in UTF-8. `encoding` names what the file was in, for messages."""
    cdef Scanner scanner = run_scanner(block, first_line, skip_invalid, True, [])
    cdef Fault fault
    cdef bint is_sound = True
    for fault in scanner.faults:
        is_sound &= fault.kind == COLUMNS_HEADER
    try:
        sample = non_ascii_sample(scanner.batch)
    except UnicodeDecodeError:
        sample = None
    # A wrong encoding may be the cause of other faults, and text after the first fault is not in the sample.
    if sample is None or not (is_sound or skip_invalid):
        scanner = run_scanner(block, first_line, skip_invalid, True, undecodable_lines(block, first_line))
    report_faults(scanner, file, encoding)
    cdef Batch batch = scanner.batch
    batch.files = [file]
    if sample is None:
        sample = non_ascii_sample(batch.select(range(batch.n_sentences)))
    if not unicodedata.is_normalized("NFC", sample):
        batch.canonical = normalised(batch)
    return batch


def last_boundary(const uint8_t[::1] text, Py_ssize_t start):
    """The offset after the last complete blank line, or 0. No such line ends in `text[:start]`."""
    cdef Py_ssize_t size = text.shape[0], stop, at
    for stop in range(size, max(start - 3, 0), -1):
        at = stop - 1
        if text[at] == c'\n':
            while at > 0 and stop - at < 3 and text[at - 1] == c'\r':
                at -= 1
        elif text[at] != c'\r' or size - stop < 2 or next_line(&text[at], &text[0] + size) != &text[stop]:
            continue
        while at > 0 and (is_gap(text[at - 1]) or at >= 3 and is_bom(&text[at - 3], &text[at])):
            at -= 1 if is_gap(text[at - 1]) else 3
        if at == 0 or is_line_end(text[at - 1]):
            return stop
    return 0


def count_lines(const uint8_t[::1] text):
    """How many lines end in this text."""
    if text.shape[0] == 0:
        return 0
    cdef const uint8_t* at = &text[0]
    cdef const uint8_t* end = at + text.shape[0]
    cdef size_t n_lines
    with nogil:
        n_lines = count_byte(at, end - at, c'\n')
        while True:
            at = <const uint8_t*>memchr(at, c'\r', end - at)
            if at == NULL:
                break
            at = next_line(at, end)
            n_lines += (at - 1)[0] == c'\r'
    return n_lines
