"""Turns a block of CoNLL-U, or of any other columns as people save them, into a Batch.

Nothing is carried from one sentence to the next, so a file reads the same wherever it is cut into blocks.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memchr, memcmp, memcpy
from libcpp.algorithm cimport search
from libcpp.string cimport string
from libcpp.vector cimport vector

from arcwise._core.text.batch cimport (
    DEPS, FORM, HEAD, ID, LEMMA, N_OFFSETS, PADDING, XPOS, Batch, Multiword, Sentence, Span, seal
)
from arcwise._core.text.bytescan cimport Line, copy_loosely, count_byte, split_line
from arcwise._core.text.carried cimport ENDING, HEADER, MARK, MARK_BYTES, MARKUP, SKIPPED, Carried
from arcwise._core.text.cells cimport (
    KNOWN_TABS, NOT_A_NUMBER, Width, after_tabs, is_blank, is_quoted, may_be_head, number_in, put_number, read_number,
    split_cells, without_gaps,
)
from arcwise._core.text.column_map cimport ABSENT, MOST_COLUMNS, N_FIELDS, NUMBERING, ColumnMap
from arcwise._core.text.faults cimport *
from arcwise._core.text.lines cimport N_TABS, is_bom, is_gap, is_line_end, next_line, skip_margin

import unicodedata

from arcwise._core.text.batch import find_sent_id
from arcwise.errors import DataError

cdef extern from "text/nonascii.h" namespace "nonascii" nogil:
    string excerpts(const uint8_t* text, size_t size) except +
    string distinct_excerpts(const uint8_t* text, size_t size) except +
    string replace_excerpts(const uint8_t* text, size_t size, const string& lines) except +

MAX_WORDS = WORD_LIMIT
MAX_LINE_BYTES = LINE_LIMIT
MAX_SENTENCE_BYTES = SENTENCE_LIMIT

cdef enum:
    SHORT = 16  # bytes, which one instruction copies

cdef ColumnMap UNCHECKED = ColumnMap()


cdef inline bint is_markup(Span text) noexcept nogil:
    return text.data[0] == c'<' and text.size > 2 and text.data[text.size - 1] == c'>' and not memchr(
        text.data, c'\t', text.size
    )


cdef inline bint is_ending(Span markup) noexcept nogil:
    return markup.size == 4 and memcmp(markup.data, b"</s>", 4) == 0 or (
        markup.size == 11 and memcmp(markup.data, b"</sentence>", 11) == 0
    )


cdef inline bint is_absent(Span key) noexcept nogil:
    return is_blank(key) or key.size == 2 and key.data[0] == c'-' and key.data[1] == c'1'


@cython.final
cdef class Scanner:
    """One pass over a block, without the GIL. Faults are put into words afterwards."""

    cdef Batch batch
    cdef ColumnMap map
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
    cdef Width width  # of its first token; `n_filled` is the number of columns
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

    cdef int carry(self, Carried kind, const uint8_t* start, size_t size) except -1 nogil:
        cdef uint8_t* out = self.room(MARK_BYTES + 1)
        memcpy(out, MARK, MARK_BYTES)
        out[<int>MARK_BYTES] = kind
        self.batch.size += MARK_BYTES + 1
        return self.write_line(start, size)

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
        cdef const uint8_t* end
        cdef Span text
        self.at, self.line = self.start.start, self.start.line
        while self.at < self.end:
            start = self.at
            split_line(start, self.end, &line)
            if start + line.size - self.start.start > SENTENCE_LIMIT:
                return self.fault(SENTENCE_TOO_LONG, self.start)
            self.at = next_line(start + line.size, self.end)
            self.line += 1
            end = start + line.size
            text.data = skip_margin(start, end)
            text.size = without_gaps(text.data, end) - text.data
            if text.size == 0:
                break
            start += 3 * is_bom(start, end)
            if self.map.is_plain:
                self.write_line(start, end - start)
            elif self.map.has_markup and is_ending(text):
                self.carry(ENDING, text.data, text.size)
                break
            else:
                self.carry(SKIPPED, start, end - start)
        self.write_line(self.at, 0)
        while not self.undecodable.empty() and self.undecodable.back() < self.line:
            self.undecodable.pop_back()
        return True

    cdef int read_sentence(self) except -1 nogil:
        """Reads up to and including the next blank line, or the markup that stands for one."""
        cdef Line line
        cdef Place place
        cdef const uint8_t* start
        cdef const uint8_t* end
        cdef Span text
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
                if self.map.has_markup and not self.n_tokens:
                    self.carry(MARKUP, start, 0)
                break
            if not self.map.is_plain:
                text = Span(start, without_gaps(start, end) - start)
                if self.is_header(place, text):
                    self.carry(HEADER, start, text.size)
                    if self.n_tokens:
                        continue
                    break  # it belongs to no sentence
                if self.map.has_markup and is_markup(text):
                    if self.n_tokens and is_ending(text):
                        self.carry(ENDING, start, text.size)
                        break
                    self.carry(MARKUP, start, end - start)
                    continue
            if start[0] == c'#' and self.is_comment(start, end):
                if self.map.is_plain:
                    self.is_header(place, Span(start, end - start))
                self.write_line(start, end - start)
            elif not self.read_token(place, start, &line):
                return False
        return self.finish_sentence()

    cdef inline int is_header(self, Place place, Span text) except -1 nogil:
        """Whether a `global.columns` fits the map is judged later."""
        if <size_t>text.size == self.map.header.size() and not memcmp(text.data, self.map.header.data(), text.size):
            return True
        if text.data[0] != c'#':
            return False
        cdef const uint8_t* key = skip_margin(text.data + 1, text.data + text.size)
        if text.data + text.size - key < 14 or memcmp(key, b"global.columns", 14):
            return False
        self.fault(COLUMNS_HEADER, place)
        return True

    cdef inline bint is_comment(self, const uint8_t* start, const uint8_t* end) noexcept nogil:
        """Unless a row starts with its ID, # may be a word."""
        if self.map.is_plain or self.map.columns[<int>ID] == 0:
            return True
        cdef size_t size = without_gaps(start, end) - start
        cdef bint has_bare_rows = self.map.may_have_spaces or self.map.n_needed == 1
        if memchr(start, c'\t', size) != NULL or self.n_tokens > 0 and has_bare_rows:
            return False
        return self.map.n_needed > 1 or memchr(start, c' ', size)

    cdef inline int read_token(self, Place place, const uint8_t* start, Line* line) except -1 nogil:
        cdef uint32_t offsets[N_OFFSETS]
        cdef uint32_t base = self.batch.size
        cdef int32_t i
        cdef bint is_tidy = line.is_tidy and start == place.start, is_plain = self.map.is_plain
        cdef Width width = Width(line.n_tabs + 1, line.n_tabs + 1, True)
        if not is_plain:
            self.write_mapped(start, place.start + line.size, line if is_tidy else NULL, offsets, &width)
        elif line.n_tabs >= N_TABS and is_tidy:
            offsets[0] = base
            for i in range(N_TABS):
                offsets[i + 1] = base + line.tabs[i] + 1
            offsets[<int>N_FIELDS] = base + (line.tabs[<int>N_TABS] if line.n_tabs > N_TABS else line.size) + 1
            self.write_line(start, line.size)
        else:
            self.write_tidied(start, place.start + line.size, offsets, &width)

        cdef const uint8_t* at = self.batch.storage.data() + base
        cdef const uint8_t* id_end = self.batch.storage.data() + offsets[1] - 1
        cdef int32_t first = read_number(&at, id_end), second = 0
        cdef uint8_t mark = at[0]
        if mark == c'-' or mark == c'.':
            at += 1
            second = read_number(&at, id_end)
        if first == NOT_A_NUMBER or second == NOT_A_NUMBER or at != id_end:
            return self.fault(NOT_CONLL, place, width.n_filled)

        if self.n_tokens == 0:
            self.body, self.width = place, width
            self.sentence.body, self.sentence.line = base, place.line
        elif width.n_filled != self.width.n_filled and not self.check_width(place, width, mark == c'\t'):
            return False
        self.n_tokens += 1
        if (id_end[1] == c'"' or not is_plain) and mark == c'\t' and not self.check_cells(place, offsets, width):
            return False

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

    cdef inline Span cell(self, const uint32_t* offsets, int field) noexcept nogil:
        return Span(self.batch.storage.data() + offsets[field], offsets[field + 1] - offsets[field] - 1)

    cdef int check_cells(self, Place place, const uint32_t* offsets, Width width) except -1 nogil:
        cdef Span form = self.cell(offsets, FORM)
        if not self.map.is_plain and width.n_filled < self.map.n_needed:
            return self.fault(ODD_COLUMNS, place, width.n_filled)
        if not self.map.is_plain and not may_be_head(self.cell(offsets, HEAD)):
            return self.fault(MISPLACED_HEADS, place, 0, self.map.columns[<int>HEAD] + 1)
        if is_quoted(form) and self.map.checks_quotes and not self.is_told(form):
            return self.fault(QUOTED, place)
        return True

    cdef bint is_told(self, Span form) noexcept nogil:
        """Does a comment, such as the sentence's text, have it too?"""
        cdef const uint8_t* text = self.batch.storage.data()
        cdef const uint8_t* end = text + min(self.sentence.body, self.sentence.start + 65536)
        return search(text + self.sentence.start, end, form.data, form.data + min(form.size, 16)) != end

    cdef int check_width(self, Place place, Width width, bint is_word) except -1 nogil:
        """Of a line that has another width than the sentence's first."""
        cdef int32_t found = width.n_filled, usual = self.width.n_filled
        if not self.map.is_plain or min(found, usual) >= N_FIELDS:
            if is_word and not self.n_words:
                self.width = width
            if not (self.map.checks_widths and is_word) or max(found, self.width.n_filled) <= min(
                width.n_cells, self.width.n_cells
            ):
                return True
        if not self.map.is_plain:
            return self.fault(UNEVEN_COLUMNS, place, found, usual)
        if is_usual_width(usual) and (self.n_tokens > 1 or found != N_FIELDS):
            return self.fault(UNEVEN_COLUMNS, place, found, usual)
        if is_usual_width(found):
            return self.fault(UNEVEN_COLUMNS, self.body, usual, found)
        return self.fault(ODD_COLUMNS, self.body, usual)

    cdef inline uint8_t* put_fields(self, uint8_t* out, Span* cells, const int32_t* columns, uint32_t* offsets
                                    ) noexcept nogil:
        """The cell in each field's column, with a tab after it."""
        cdef uint8_t* base = self.batch.storage.data()
        cdef bint has_room = self.end - self.at >= PADDING
        cdef int32_t i
        cdef Span cell
        for i in range(N_FIELDS):
            offsets[i], cell = out - base, cells[columns[i]]
            if cell.size == 0:
                out[0], cell.size = c'_', 1
            elif has_room and cell.size <= SHORT:
                memcpy(out, cell.data, SHORT)
            else:
                memcpy(out, cell.data, cell.size)
            out[cell.size] = c'\t'
            out += cell.size + 1
        offsets[<int>N_FIELDS] = self.batch.size = out - base
        return out

    cdef int write_tidied(self, const uint8_t* start, const uint8_t* end, uint32_t* offsets, Width* width
                          ) except -1 nogil:
        """Writes a line of CoNLL-U as ten cells, and any further ones as they are."""
        cdef Span cells[N_FIELDS]
        cdef int32_t i
        width[0] = split_cells(start, end, cells, N_FIELDS, True)
        for i in range(width.n_cells, N_FIELDS):
            cells[i].size = 0
        cdef uint8_t* out = self.put_fields(self.room(end - start + 2 * N_FIELDS), cells, self.map.columns, offsets)
        if width.n_filled > N_FIELDS and width.has_tabs:
            start = after_tabs(start, end, N_FIELDS)
            return self.write_line(start, end - start)
        (out - 1)[0] = c'\n'
        if width.n_cells > N_FIELDS:
            width.n_filled = max(width.n_filled, <int32_t>N_FIELDS)
        else:
            width.n_filled = width.n_cells - (width.n_cells > width.n_filled and width.n_cells in (7, 9))
        return 0

    cdef int write_mapped(self, const uint8_t* start, const uint8_t* end, Line* tidy, uint32_t* offsets, Width* width
                          ) except -1 nogil:
        """Writes the ten fields, and then the whole line."""
        cdef Span room[MOST_COLUMNS - NUMBERING]
        cdef Span* cells = room - <int>NUMBERING
        cdef uint8_t digits[SHORT]
        cdef int32_t spared[N_FIELDS]
        cdef const int32_t* columns = self.map.columns
        cdef int32_t n_used = self.map.n_used, i, first = 0
        if tidy != NULL and n_used <= KNOWN_TABS and (tidy.n_tabs > 0 or not self.map.may_have_spaces):
            tidy.tabs[min(tidy.n_tabs, <size_t>KNOWN_TABS)] = tidy.size
            for i in range(min(n_used, width.n_cells)):
                cells[i], first = Span(start + first, tidy.tabs[i] - first), tidy.tabs[i] + 1
        else:
            width[0] = split_cells(start, end, cells, n_used, self.map.may_have_spaces)
            width.n_filled = max(width.n_filled, min(width.n_cells, self.map.n_needed))
        for i in range(width.n_cells, n_used):
            cells[i].size = 0
        cells[<int>ABSENT].size = 0
        if columns[<int>ID] < 0:
            cells[<int>NUMBERING] = Span(&digits[0], put_number(digits, self.n_words + 1) - digits)
        if not self.map.spares.empty():
            columns = <int32_t*>memcpy(spared, columns, sizeof(spared))
            for spare in self.map.spares:
                if is_absent(cells[spare.key]):
                    spared[spare.field] = spare.column
        self.put_fields(self.room(end - start + 3 * N_FIELDS), cells, columns, offsets)
        if not width.has_tabs:
            return self.write_with_tabs(start, without_gaps(start, end))
        return self.write_line(start, (without_gaps(start, end) if width.n_cells > width.n_filled else end) - start)

    cdef int write_with_tabs(self, const uint8_t* at, const uint8_t* end) except -1 nogil:
        """In place of each run of spaces."""
        cdef uint8_t* out = self.room(end - at + 1)
        while at < end:
            out[0] = c'\t' if at[0] == c' ' else at[0]
            out += at[0] != c' ' or at[1] != c' '
            at += 1
        out[0] = c'\n'
        self.batch.size = out + 1 - self.batch.storage.data()
        return 0

    cdef int32_t misplaced_heads(self) noexcept nogil:
        """The field that has the sentence's heads where CoNLL-U has something else, or 0."""
        cdef const uint32_t* offsets = &self.batch.offsets[<size_t>self.batch.first_word.back() * N_OFFSETS]
        cdef Span head = self.cell(offsets, HEAD)
        cdef int32_t field
        if self.width.n_filled == 6:
            return XPOS if self.has_heads(offsets, XPOS) else 0
        if may_be_head(head):
            return DEPS if self.width.n_filled > N_FIELDS and is_blank(head) and self.has_heads(offsets, DEPS) else 0
        for field in range(<int>LEMMA, N_FIELDS):
            if self.has_heads(offsets, field):
                return field
        return 0

    cdef bint has_heads(self, const uint32_t* offsets, int field) noexcept nogil:
        cdef int32_t word, head, least = 1
        for word in range(self.n_words):
            head = number_in(self.cell(offsets + word * N_OFFSETS, field))
            if not 0 <= head <= self.n_words:
                return False
            least = min(least, head)
        return least == 0

    cdef int finish_sentence(self) except -1 nogil:
        if self.n_tokens == 0:
            return True  # lone comments get no blank line, which would make an empty sentence of them
        cdef int32_t n_columns = self.width.n_filled
        if self.map.is_plain and (not is_usual_width(n_columns) or n_columns > N_FIELDS and not self.width.has_tabs):
            return self.fault(ODD_COLUMNS, self.body, n_columns)
        if self.range_end > self.n_words:
            return self.fault(UNFINISHED_RANGE, self.last_range, self.range_end, self.n_words)
        if self.n_words == 0:
            return self.fault(NO_WORDS, self.body)
        if self.map.checks_heads and self.misplaced_heads():
            return self.fault(MISPLACED_HEADS, self.body, self.misplaced_heads() + 1)
        self.write_line(self.at, 0)
        self.sentence.end = self.batch.size
        self.batch.sentences.push_back(self.sentence)
        self.batch.first_word.push_back(self.batch.first_word.back() + self.n_words)
        return True


cdef Scanner run_scanner(const uint8_t[::1] block, ColumnMap map, int64_t line, bint skip_invalid, bint has_limits,
                         undecodable):
    cdef Scanner scanner = Scanner()
    cdef size_t size = block.shape[0]
    scanner.batch, scanner.map = Batch(), map
    scanner.line, scanner.skip_invalid, scanner.has_limits = line, skip_invalid, has_limits
    scanner.undecodable = undecodable[::-1]
    if size:
        scanner.at = &block[0]
        scanner.end = scanner.at + size
        with nogil:
            scanner.batch.storage.resize(min(size, <size_t>LINE_LIMIT) * (2 if map.is_plain else 5) // 2 + 2 * PADDING)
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


cdef int report_faults(Scanner scanner, columns, str file, str encoding) except -1:
    cdef Fault fault
    for fault in scanner.faults:
        cause = explain(fault, scanner.end, columns, encoding)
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
    # NFC can lengthen a line past the limit.
    cdef Batch result = run_scanner(<bytes>text, UNCHECKED, 1, False, False, []).batch
    for i in range(result.n_sentences):
        result.sentences[i].line = batch.sentences[i].line
    result.files = batch.files
    return result


def scan(const uint8_t[::1] block, str file, int64_t first_line, *, bint skip_invalid, str encoding, columns=None):
    """Reads whole sentences in UTF-8. `encoding` names what the file was in, for messages.

    `columns` is the file's `treebank.Columns`, or None for CoNLL-U that arcwise has made itself.
    """
    cdef ColumnMap map = <ColumnMap?>columns.map if columns else UNCHECKED
    cdef Scanner scanner = run_scanner(block, map, first_line, skip_invalid, True, [])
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
        scanner = run_scanner(block, map, first_line, skip_invalid, True, undecodable_lines(block, first_line))
    report_faults(scanner, columns, file, encoding)
    cdef Batch batch = scanner.batch
    batch.files, batch.columns = [file], None if map.is_plain else columns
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
