"""Where a file has each of CoNLL-U's columns, and the way back to that file's layout."""

from libc.stdint cimport uint8_t
from libc.string cimport memcmp
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from arcwise._core.text.bytescan cimport Line, split_line
from arcwise._core.text.carried cimport ENDING, HEADER, MARK, MARK_BYTES, SKIPPED
from arcwise._core.text.cells cimport cell_end
from arcwise._core.text.lines cimport N_TABS

MAX_COLUMNS = MOST_COLUMNS


cdef class ColumnMap:
    """`sources` has for each field its column, and the key and column of any `Spare`. CoNLL-U needs none.

    A row has at least `n_needed` cells, and `header` is a row of names. The checks are for signs of another layout:
    rows of unequal width, a spreadsheet's quoting, and heads in the wrong column.
    """

    def __init__(self, sources=(), int n_needed=0, bytes header=b"", *, bint has_markup=False,
                 bint may_have_spaces=False, bint checks_widths=False, bint checks_quotes=False,
                 bint checks_heads=False):
        used = [column for source in sources for column in source]
        read = [column for source in sources for column in source[::2] if column >= 0]
        if len(sources) not in (0, N_FIELDS) or len(set(read)) < len(read) or set(used) - set(range(-1, MOST_COLUMNS)):
            raise ValueError("an impossible column map")
        for field, (column, key, spare) in enumerate(sources or [(own, -1, -1) for own in range(N_FIELDS)]):
            self.columns[field] = column if field or column >= 0 else NUMBERING
            if key >= 0:
                self.spares.push_back(Spare(field, key, spare))
        self.is_plain, self.n_used, self.n_needed = not sources, max(used, default=0) + 1, n_needed
        self.header, self.has_markup, self.may_have_spaces = header, has_markup, may_have_spaces
        self.checks_widths, self.checks_quotes, self.checks_heads = checks_widths, checks_quotes, checks_heads


cdef inline int carried_kind(const uint8_t* at, size_t size) noexcept nogil:
    return at[<int>MARK_BYTES] if size > MARK_BYTES and memcmp(at, MARK, MARK_BYTES) == 0 else 0


cdef inline int put(string& out, const uint8_t* start, size_t first, size_t stop) except -1 nogil:
    out.append(<const char*>start + first, stop - first)
    return 0


cdef inline int put_field(string& out, const uint8_t* start, Line* line, int field) except -1 nogil:
    return put(out, start, line.tabs[field - 1] + 1 if field else 0, line.tabs[field])


def restore(bytes text, vector[pair[size_t, int]] targets, vector[int] added, size_t n_columns, str added_names):
    """The original lines, with each (column, field) of `targets` replaced, which go from left to right.

    The `added` fields follow all other columns, which are at least `n_columns`. Their names join any header.
    """
    if not all([0 <= field < N_FIELDS for field in <list>added + list(dict(<list>targets).values())]):
        raise ValueError("no such fields")
    cdef string spaced = "".join([f" {name}" for name in added_names.split()]).encode()
    cdef string tabbed = (<bytes>spaced).replace(b" ", b"\t")
    cdef const uint8_t* at = text
    cdef const uint8_t* end = at + len(text)
    cdef const uint8_t* start
    cdef const uint8_t* row
    cdef Line line, cells
    cdef string out
    cdef size_t i, done, column, n_cells
    cdef int kind = 0
    with nogil:
        out.reserve((end - at) * 2 // 3)
        while at < end:
            split_line(at, end, &line)
            start, at = at, min(at + line.size + 1, end)
            if line.size == 0 and kind == ENDING:
                kind = 0
                continue
            kind = carried_kind(start, line.size)
            if kind:
                put(out, start, MARK_BYTES + 1, line.size)
                if kind == HEADER:
                    out.append(tabbed if line.n_tabs else spaced)
            elif line.n_tabs <= N_TABS or start[0] == c'#':
                put(out, start, 0, line.size)
            else:
                row, done = start + line.tabs[<int>N_TABS] + 1, 0
                split_line(row, end, &cells)
                n_cells = cells.n_tabs + 1
                for i in range(targets.size()):
                    column = targets[i].first
                    if column <= cells.n_tabs:
                        put(out, row, done, cell_end(row, &cells, column - 1) + 1 if column else 0)
                    else:
                        put(out, row, done, cells.size)
                        for _ in range(n_cells, column):
                            out.append(b"\t_")
                        out.push_back(c'\t')
                        n_cells = column + 1
                    put_field(out, start, &line, targets[i].second)
                    done = cell_end(row, &cells, column)
                put(out, row, done, cells.size)
                for _ in range(n_cells, n_columns if added.size() else 0):
                    out.append(b"\t_")
                for i in range(added.size()):
                    out.push_back(c'\t')
                    put_field(out, start, &line, added[i])
            out.push_back(c'\n')
    return <bytes>out


def without_originals(bytes text):
    """Plain CoNLL-U, but for the lines of skipped sentences."""
    cdef const uint8_t* at = text
    cdef const uint8_t* end = at + len(text)
    cdef Line line
    cdef string out
    cdef int kind
    with nogil:
        out.reserve((end - at) * 2 // 3)
        while at < end:
            split_line(at, end, &line)
            kind = carried_kind(at, line.size)
            if kind == SKIPPED:
                put(out, at, MARK_BYTES + 1, line.size)
            elif not kind:
                put(out, at, 0, cell_end(at, &line, N_TABS) if line.size and at[0] != c'#' else line.size)
            if kind == SKIPPED or not kind:
                out.push_back(c'\n')
            at = min(at + line.size + 1, end)
    return <bytes>out
