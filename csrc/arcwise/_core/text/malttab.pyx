"""Reads Malt-TAB: FORM, POSTAG, HEAD and DEPREL, of which the last one or two may be missing."""

from libc.stdint cimport int64_t, uint8_t
from libcpp.string cimport string, to_string

from arcwise._core.text.bytescan cimport Line, split_line
from arcwise._core.text.lines cimport is_bom, is_gap, next_line, skip_margin

from arcwise.errors import DataError


cdef inline bint is_head(const uint8_t* at, const uint8_t* end) noexcept nogil:
    while at < end and (c'0' <= at[0] <= c'9' or at[0] == c'_' or at[0] == c' '):
        at += 1
    return at == end


def malttab_to_conllu(const uint8_t[::1] text, str file, int64_t first_line):
    """Line for line, so that the reader's line numbers hold. POSTAG becomes XPOS.

    A line that starts with # is a comment only if it has no tab, because # is also a word.
    """
    if text.shape[0] == 0:
        return b""
    cdef const uint8_t* at = &text[0]
    cdef const uint8_t* end = at + text.shape[0]
    cdef const uint8_t* start
    cdef const uint8_t* stop
    cdef const uint8_t* content
    cdef const uint8_t* rest
    cdef int64_t line_number = first_line - 1
    cdef int n_words = 0
    cdef size_t n_tabs, i
    cdef bint has_tab, is_sound = True
    cdef Line line
    cdef string out
    with nogil:
        out.reserve(2 * (end - at))
        while at < end:
            start = at + 3 if is_bom(at, end) else at
            split_line(start, end, &line)
            stop, n_tabs = start + line.size, line.n_tabs
            at = next_line(stop, end)
            line_number += 1
            content = skip_margin(start, stop)
            if content == stop:
                n_words = 0
            elif n_tabs == 0 and content[0] == c'#':
                out.append(<const char*>start, stop - start)
            else:
                while is_gap((stop - 1)[0]):
                    stop -= 1
                has_tab = n_tabs > 0
                if stop != start + line.size:
                    split_line(start, stop, &line)
                    n_tabs = line.n_tabs
                is_sound = has_tab and n_tabs <= 3 and (
                    n_tabs < 2 or is_head(start + line.tabs[1] + 1, start + line.tabs[2] if n_tabs == 3 else stop)
                )
                if not is_sound:
                    break
                n_words += 1
                out.append(to_string(n_words))
                out.push_back(c'\t')
                rest = start + line.tabs[0] if n_tabs else stop
                out.append(<const char*>start, rest - start)
                out.append(b"\t_\t_")
                content, rest = rest, start + line.tabs[1] if n_tabs > 1 else stop
                out.append(<const char*>content, rest - content)
                out.append(b"\t_")
                out.append(<const char*>rest, stop - rest)
                for i in range(5 - n_tabs):
                    out.append(b"\t_")
            out.push_back(c'\n')
    if is_sound:
        return <bytes>out
    shown = (<const char*>start)[:min(stop - start, 60)].decode(errors="replace")
    if "\0" in shown:
        cause = "this line is in another encoding; name it with --encoding, as in utf-16"
    elif 2 <= n_tabs <= 3:
        cause = f"the third column of {shown!r} is no HEAD; Malt-TAB has FORM, POSTAG, HEAD (a number) and DEPREL"
    else:
        cause = (
            f"this line has {n_tabs + 1} column{'s' if n_tabs else ''} ({shown!r}); Malt-TAB has FORM, POSTAG, HEAD "
            "and DEPREL (or only the first 2 or 3), separated by tabs"
        )
    raise DataError(cause, file=file, line=line_number)
