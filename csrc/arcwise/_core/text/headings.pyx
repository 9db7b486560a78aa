"""Gives sentences the two comments that CoNLL-U requires."""

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memchr, memcmp
from libcpp.string cimport npos, string, to_string

from arcwise._core.text.bytescan cimport Line, split_line
from arcwise._core.text.lines cimport N_TABS, number_at, skip_margin


cdef inline bint has_key(const uint8_t* at, const uint8_t* end, const char* key, int size) noexcept nogil:
    at = skip_margin(at + 1, end)
    if end - at <= size or memcmp(at, key, size):
        return False
    at = skip_margin(at + size, end)
    return at < end and at[0] == c'='


cdef int put_text(string& out, const uint8_t* at, const uint8_t* end) except -1 nogil:
    """Of the sentence whose token lines start here: a multiword token stands for its words."""
    cdef Line line
    cdef const uint8_t* dash
    cdef int64_t last_covered = 0
    cdef bint needs_space = True
    cdef string misc
    while at < end and at[0] != c'\n':
        split_line(at, end, &line)
        if line.n_tabs >= N_TABS and number_at(at) > last_covered and not memchr(at, c'.', line.tabs[0]):
            dash = <const uint8_t*>memchr(at, c'-', line.tabs[0])
            last_covered = number_at(dash + 1) if dash else 0
            if needs_space:
                out.push_back(c' ')
            out.append(<const char*>at + line.tabs[0] + 1, line.tabs[1] - line.tabs[0] - 1)
            misc.assign(<const char*>at + line.tabs[N_TABS - 1], line.size - line.tabs[N_TABS - 1])
            needs_space = misc.find(b"SpaceAfter=No") == npos
        at += line.size + 1
    return 0


def add_headings(bytes text, int64_t n_before):
    """Adds `sent_id` and `text` where ten-column text lacks them. Also returns the last sentence's number."""
    cdef const uint8_t* at = text
    cdef const uint8_t* end = at + len(text)
    cdef const uint8_t* stop
    cdef bint has_id = False, has_text = False, is_in_body = False
    cdef Line line
    cdef string out
    with nogil:
        out.reserve(end - at)
        while at < end:
            split_line(at, end, &line)
            stop = min(at + line.size + 1, end)
            if line.size == 0:
                has_id = has_text = is_in_body = False
            elif at[0] == c'#':
                has_id |= has_key(at, stop, b"sent_id", 7)
                has_text |= has_key(at, stop, b"text", 4)
            elif not is_in_body:
                is_in_body = True
                n_before += 1
                if not has_id:
                    out.append(b"# sent_id = ").append(to_string(n_before)).push_back(c'\n')
                if not has_text:
                    out.append(b"# text =")
                    put_text(out, at, end)
                    out.push_back(c'\n')
            out.append(<const char*>at, stop - at)
            at = stop
    return <bytes>out, n_before
