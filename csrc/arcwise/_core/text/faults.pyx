"""Puts the scanner's faults into words."""

from arcwise._core.text.bytescan cimport Line, split_line
from arcwise._core.text.lines cimport is_line_end, next_line, skip_margin

import re

cdef enum:
    SHOWN_BYTES = 4096  # of a line, which is enough to explain it


cdef str line_at(const uint8_t* at, const uint8_t* end):
    cdef Line line
    split_line(at, min(end, at + <int>SHOWN_BYTES), &line)
    return (<const char*>at)[:line.size].decode("utf-8", "replace")


cdef str line_before(Fault fault):
    """Within the sentence."""
    cdef const uint8_t* at = fault.place.start
    while at > fault.sentence and is_line_end((at - 1)[0]):
        at -= 1
    while at > fault.sentence and not is_line_end((at - 1)[0]):
        at -= 1
    return line_at(at, fault.place.start)


cdef str line_after(Fault fault, const uint8_t* end):
    cdef Line line
    split_line(fault.place.start, end, &line)
    return line_at(next_line(fault.place.start + line.size, end), end)


cdef str explain(Fault fault, const uint8_t* end, columns, str encoding):
    """The cause and remedy of a fault; None if it turns out to be none. `columns` is as for `scan`."""
    found, expected = fault.found, fault.expected
    text = line_at(fault.place.start, end).lstrip("\ufeff \t")
    token_id = "".join(text.split(maxsplit=1)[:1])[:40]
    width = f"{found} column{'' if found == 1 else 's'}"
    is_misshapen = fault.kind in (NOT_CONLL, ODD_COLUMNS, UNEVEN_COLUMNS, MISPLACED_HEADS)
    if fault.kind == COLUMNS_HEADER:
        return columns and columns.objection_to(text)
    if fault.kind == BAD_ENCODING or is_misshapen and "\0" in text:
        return f"this line is not {encoding.upper()}; name the file's encoding with --encoding, as in latin-1 or utf-16"
    if fault.kind == QUOTED or is_misshapen and re.match(r'"(#|[^\t]+"\t")', text):
        return (
            f"this line has a spreadsheet's quoting ({text[:40]!r}); save the file without quotation marks around its "
            "cells or, if they belong to the word, name the layout, as in --columns conllu"
        )
    if is_misshapen and "\t" not in text and re.match(r"\ufeff?#\s*text\s*=", line_before(fault)):
        return "the `# text` comment seems to go on in this line; put a space in place of the line break"
    ends_in_form = is_misshapen and re.fullmatch(r"[0-9]+\t[^\t]*", text)
    if ends_in_form and re.match(r"[^\t]*[^0-9\t]\t|\t|$", line_after(fault, end)):
        return "a FORM seems to hold a line break; leave out tokens of white space, and number the words anew"
    if fault.kind == UNEVEN_COLUMNS:
        return f"this line has {width} where the others have {expected}; use one tab between cells, _ for empty ones"
    if is_misshapen:
        advice = columns.advice_on(text, found - 1 if fault.kind == MISPLACED_HEADS else -1) if columns else "check it"
        if fault.kind == ODD_COLUMNS:
            return f"this line has {width}; {advice}"
        if fault.kind == MISPLACED_HEADS:
            cause = f"the heads seem to be in column {found}" if found else f"column {expected} of this line is no HEAD"
            return f"{cause}; {advice}"
        if "\t" in text and is_usual_width(found):
            return f"this line is not CoNLL: it starts with {token_id!r}, and has no ID such as 1 or 1-2; {advice}"
        return f"this line is not CoNLL ({text[:40]!r}); {advice}"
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
        return f"this sentence has more than {<int>WORD_LIMIT:,} words; split it"
    if fault.kind == LINE_TOO_LONG:
        return f"this line is longer than {LINE_LIMIT >> 20} MB; CoNLL has one word per line"
    return f"no blank line in the {SENTENCE_LIMIT >> 20} MB from here; put one after each sentence"


cdef bytes leading_comments(const uint8_t* start, const uint8_t* end):
    cdef Line line
    start = skip_margin(start, end)
    cdef const uint8_t* at = start
    end = min(end, start + 65536)
    while at < end and at[0] == c'#':
        split_line(at, end, &line)
        at = next_line(at + line.size, end)
    return (<const char*>start)[:at - start]
