"""The formats whose words stand side by side on a line: MSTParser's, and plain text.

A translation to CoNLL-U comes with a line map, int64[n_sentences, 3]: the line where each sentence starts in the
translation (counted from the block's first line), then the input's lines that hold its words and its heads.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memchr
from libcpp.string cimport string, to_string
from libcpp.vector cimport vector

from arcwise._core.text.batch cimport Batch, Span
from arcwise._core.text.bytescan cimport Line, split_line
from arcwise._core.text.lines cimport is_bom, is_gap, next_line, skip_margin, space_size
from arcwise._core.text.origins cimport crosswise_origin

import numpy as np

from arcwise._core.text.scanner import MAX_LINE_BYTES, MAX_WORDS
from arcwise.errors import DataError

cdef enum:
    WORDS, TAGS, LABELS, HEADS, CONFIDENCES, N_ROWS

ROW_NAMES = ["words", "tags", "labels", "heads", "confidences"]
LAYOUT = "the MST format has lines of words, tags, labels (optional) and heads, with a blank line after each sentence"
cdef size_t LINE_LIMIT = MAX_LINE_BYTES


cdef inline bint is_empty(Span text) noexcept nogil:
    return skip_margin(text.data, text.data + text.size) == text.data + text.size


cdef inline bint holds(Span text, uint8_t byte) noexcept nogil:
    return memchr(text.data, byte, text.size) != NULL


cdef inline bint is_made_of(Span text, bint allows_points) noexcept nogil:
    """Of digits, signs, `_` and white space?"""
    cdef uint8_t byte
    cdef int i
    for i in range(text.size):
        byte = text.data[i]
        if not (c'0' <= byte <= c'9' or byte == c'_' or byte == c'-' or is_gap(byte) or allows_points and byte == c'.'):
            return False
    return True


cdef int split_at_gaps(Span text, vector[Span]& cells) except -1 nogil:
    """At any white space."""
    cdef const uint8_t* end = text.data + text.size
    cdef const uint8_t* at = skip_margin(text.data, end)
    cdef const uint8_t* start
    cells.clear()
    while at < end:
        start = at
        while at < end and not space_size(at, end):
            at += 1
        if at > start:
            cells.push_back(Span(start, at - start))
        at = skip_margin(at + space_size(at, end), end) if at < end else end
    return 0


cdef int split_at_tabs(Span text, vector[Span]& cells) except -1 nogil:
    cdef const uint8_t* at
    cdef const uint8_t* start = text.data
    cdef Py_ssize_t i
    cells.clear()
    for i in range(text.size + 1):
        at = text.data + i
        if i == text.size or at[0] == c'\t':
            cells.push_back(Span(start, at - start))
            start = at + 1
    return 0


cdef int split_row(Span text, size_t n_words, vector[Span]& cells) except -1 nogil:
    """Spaces separate the cells only of a row that has no tab between them."""
    split_at_tabs(text, cells)
    while cells.size() > n_words and is_empty(cells.back()):
        cells.pop_back()
    if n_words > 1 and (cells.size() == 1 or is_empty(Span(cells[1].data, text.data + text.size - cells[1].data))):
        if holds(cells[0], c' '):
            split_at_gaps(text, cells)
    return 0


cdef inline int put(string& out, Span text) except -1 nogil:
    out.append(<const char*>text.data, text.size)
    return 0


@cython.final
cdef class Translator:
    """Walks over a block's lines, and collects their translation and its line map."""

    cdef const uint8_t* at
    cdef const uint8_t* end
    cdef str file
    cdef int64_t line  # the last that was read
    cdef int64_t written_line  # the next to be written
    cdef string out
    cdef vector[int64_t] line_map

    def __cinit__(self, const uint8_t[::1] text, str file, int64_t first_line):
        if text.shape[0]:
            self.at = &text[0]
            self.end = self.at + text.shape[0]
        self.file, self.line, self.written_line = file, first_line - 1, first_line
        self.out.reserve(3 * min(<size_t>text.shape[0], LINE_LIMIT))

    cdef int read_line(self, Span* text) except -1 nogil:
        """Returns False for a blank line, and at the end."""
        cdef Line line
        if self.at == self.end:
            return False
        if is_bom(self.at, self.end):
            self.at += 3
        split_line(self.at, self.end, &line)
        self.line += 1
        if line.size > LINE_LIMIT:
            with gil:
                raise self.error(f"this line is longer than {LINE_LIMIT >> 20} MB; split it into sentences", self.line)
        text[0] = Span(self.at, line.size)
        if holds(text[0], 0):
            with gil:
                raise self.error("this line is in another encoding; name it with --encoding, as in utf-16", self.line)
        self.at = next_line(self.at + line.size, self.end)
        return not is_empty(text[0])

    cdef int end_sentence(self, int64_t n_lines, int64_t word_line, int64_t head_line) except -1 nogil:
        self.out.push_back(c'\n')
        self.line_map.push_back(self.written_line)
        self.line_map.push_back(word_line)
        self.line_map.push_back(head_line)
        self.written_line += n_lines + 1
        return 0

    cdef error(self, str cause, int64_t line):
        return DataError(cause, file=self.file, line=line)

    cdef tuple result(self):
        cdef bytes numbers = (<const char*>self.line_map.data())[:self.line_map.size() * sizeof(int64_t)]
        return <bytes>self.out, np.frombuffer(numbers, np.int64).reshape(-1, 3)


def text_to_conllu(const uint8_t[::1] text, str file, int64_t first_line, str id_prefix):
    """One sentence a line, with white space between its words. Its sent_id is `id_prefix` and its line."""
    cdef string opening = f"# sent_id = {id_prefix}".encode()
    cdef Translator translator = Translator(text, file, first_line)
    cdef vector[Span] words
    cdef Span line
    cdef size_t i, most_words = MAX_WORDS + 1  # enough for the scanner to refuse; the comment keeps the rest
    with nogil:
        while translator.at < translator.end:
            if not translator.read_line(&line):
                continue
            split_at_gaps(line, words)
            if words.empty():
                continue
            translator.out.append(opening).append(to_string(translator.line)).append(b"\n# text =")
            for i in range(words.size()):
                translator.out.push_back(c' ')
                put(translator.out, words[i])
            translator.out.push_back(c'\n')
            words.resize(min(words.size(), most_words))
            for i in range(words.size()):
                translator.out.append(to_string(i + 1))
                translator.out.push_back(c'\t')
                put(translator.out, words[i])
                translator.out.append(b"\t_\t_\t_\t_\t_\t_\t_\t_\n")
            translator.end_sentence(words.size() + 2, translator.line, translator.line)
    return translator.result()


cdef int translate_rows(Translator translator, vector[Span]& lines, int64_t first_line, vector[vector[Span]]& rows
                        ) except -1 nogil:
    cdef int last = lines.size() - 1, row, line
    cdef bint has_confidences = last >= 3 and holds(lines[last], c'.') and is_made_of(lines[last], True)
    has_confidences = has_confidences and is_made_of(lines[last - 1], False)
    cdef int head_line = last - has_confidences
    cdef bint has_labels = head_line == HEADS
    if head_line < 2 or head_line > HEADS:
        with gil:
            if head_line < 2:
                raise translator.error(f"this sentence ends after {last + 1} of its lines; {LAYOUT}", first_line)
            first_line += 3 if is_made_of(lines[2], False) else 4
            raise translator.error(f"a blank line should stand here; {LAYOUT}", first_line)
    if not is_made_of(lines[head_line], False):
        with gil:
            shown = (<const char*>lines[head_line].data)[:min(lines[head_line].size, 40)].decode(errors="replace")
            cause = f"a sentence's last line holds its heads as numbers, but this is {shown!r}; {LAYOUT}"
            raise translator.error(cause, first_line + head_line)

    split_at_gaps(lines[head_line], rows[HEADS])
    cdef size_t n_words = rows[HEADS].size(), i
    for line in range(last + 1):
        row = line if has_labels or line < LABELS else line + 1
        if row >= HEADS:
            split_at_gaps(lines[line], rows[row])
        else:
            split_row(lines[line], n_words, rows[row])
        if rows[row].size() != n_words:
            with gil:
                cause = f"{rows[row].size():,} {ROW_NAMES[row]} on this line, but {n_words:,} heads on line "
                cause += f"{first_line + head_line}; give every word one of each, separated by tabs"
                raise translator.error(cause, first_line + line)

    for i in range(n_words):
        translator.out.append(to_string(i + 1))
        translator.out.push_back(c'\t')
        put(translator.out, rows[WORDS][i])
        translator.out.append(b"\t_\t_\t")
        put(translator.out, rows[TAGS][i])
        translator.out.append(b"\t_\t")
        put(translator.out, rows[HEADS][i])
        translator.out.push_back(c'\t')
        put(translator.out, rows[LABELS][i] if has_labels else Span(<const uint8_t*>b"_", 1))
        if has_confidences and rows[CONFIDENCES][i].data[0] != c'_':
            translator.out.append(b"\t_\tHeadProb=")
            put(translator.out, rows[CONFIDENCES][i])
            translator.out.push_back(c'\n')
        else:
            translator.out.append(b"\t_\t_\n")
    return translator.end_sentence(n_words, first_line, first_line + head_line)


def mst_to_conllu(const uint8_t[::1] text, str file, int64_t first_line):
    """Tags become XPOS, and a last line of confidences becomes HeadProb. There are no comments: # is a word."""
    cdef Translator translator = Translator(text, file, first_line)
    cdef vector[vector[Span]] rows = vector[vector[Span]](<size_t>N_ROWS)
    cdef vector[Span] lines
    cdef Span line
    with nogil:
        while translator.at < translator.end:
            lines.clear()
            first_line = translator.line + 1
            while lines.size() <= N_ROWS and translator.read_line(&line):
                lines.push_back(line)
            if not lines.empty():
                translate_rows(translator, lines, first_line, rows)
    return translator.result()


def relocate(Batch batch not None, const int64_t[:, ::1] line_map):
    """Gives the sentences of a newly scanned translation their lines in the input."""
    cdef Py_ssize_t sentence, entry = 0
    if line_map.shape[1] != 3 or line_map.shape[0] < batch.n_sentences:
        raise ValueError("not this batch's line map")
    for sentence in range(batch.n_sentences):
        while entry + 1 < line_map.shape[0] and line_map[entry + 1, 0] <= batch.sentences[sentence].line:
            entry += 1
        batch.sentences[sentence].line = crosswise_origin(line_map[entry, 1], line_map[entry, 2])
    if batch.canonical is not None:
        relocate(batch.canonical, line_map)


def columns_to_mst(bytes text):
    """Turns columns of FORM, tag, DEPREL, HEAD and perhaps HeadProb into lines. Blank labels and confidences go."""
    cdef const uint8_t* at = text
    cdef const uint8_t* end = at + len(text)
    cdef vector[string] rows = vector[string](<size_t>N_ROWS)
    cdef vector[Span] cells
    cdef Line line
    cdef string out
    cdef size_t row
    with nogil:
        out.reserve(end - at)
        while at < end:
            split_line(at, end, &line)
            if line.size:
                split_at_tabs(Span(at, line.size), cells)
                cells.resize(<size_t>N_ROWS, Span(<const uint8_t*>b"_", 1))
                for row in range(<size_t>N_ROWS):
                    put(rows[row], cells[row])
                    rows[row].push_back(c'\t')
            elif not rows[WORDS].empty():
                for row in range(<size_t>N_ROWS):
                    if row != LABELS and row != CONFIDENCES or rows[row].find_first_not_of(b"_\t") < rows[row].size():
                        out.append(rows[row].data(), rows[row].size() - 1)
                        out.push_back(c'\n')
                    rows[row].clear()
                out.push_back(c'\n')
            at = min(at + line.size + 1, end)
    return <bytes>out
