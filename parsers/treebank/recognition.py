"""Tells a file's format and columns from its start."""

import re
from dataclasses import dataclass, field, replace
from typing import Self

from arcwise.errors import DataError
from arcwise.treebank.columns import NAMED, STANDARD, UNUSED, Columns, declared_names, flaw_in, known_names
from arcwise.treebank.formats import FormatName

HEAD_BYTES = 64 << 10  # the most that is looked at
FIRST_LINES = 3  # that tell CoNLL from prose
MALTTAB = Columns(known_names(NAMED["malttab"].split(",")))
USUAL_START = re.compile(rb"(?:#(?! *global)[^\t\r\n]*\n)*+1(?:-\d+)?(?:\t[^\t\r\n]++){9}\n")  # of plain CoNLL-U

_COMMENT = re.compile(rb"#\s*((sent_id|text|global\.columns)\s*=|new(doc|par)\s*(id\s*=|$))")
_ID = re.compile(rb"\d+([-.]\d+)?")
_MARKUP = re.compile(rb"<[^\t]+>")


def is_conll(head: bytes | bytearray, is_complete: bool) -> bool | None:
    """Whether the start of a file has columns, sound or not; None if it takes more to tell."""
    if b"\t" not in head and b"#" not in head and not head.lstrip(b"\xef\xbb\xbf \r\n")[:1].isdigit():
        return False if is_complete or re.search(rb"\S.*[\r\n]", head) else None
    rows: list[bytes] = []
    lines = bytes(head[:HEAD_BYTES]).removeprefix(b"\xef\xbb\xbf").splitlines(keepends=True)
    for line in lines if is_complete else (line for line in lines if line.endswith(b"\n")):
        if _COMMENT.match(line := line.strip(b" \r\n")):
            return True
        if line.strip() and not line.startswith(b"#") and not _MARKUP.fullmatch(line):
            rows.append(line)
        if len(rows) == FIRST_LINES or (rows and not line.strip()):
            break
    else:
        if not is_complete and len(head) < HEAD_BYTES:
            return None
    return any(map(_is_row, rows)) or (len(rows) > 1 and all(re.fullmatch(rb"\S+(\t[^ \t]+)+\t?", row) for row in rows))


def _is_row(line: bytes) -> bool:
    cells = line.split(b"\t") if b"\t" in line else line.split()
    if len(cells) < 6 or not _ID.fullmatch(cells[0].strip(b'" ')):
        return False
    return b"\t" in line or b"_" in cells[2:] or (len(cells) in (8, 10) and cells[6].isdigit() and cells[3].isupper())


@dataclass
class Opening:
    """A file up to the end of its first sentence."""

    rows: list[list[str]] = field(default_factory=list)
    first_line: int = 0  # of the rows
    names: tuple[str, ...] | None = None  # that it declares
    header: bytes = b""  # if it does so in a row
    has_markup: bool = False
    has_ids: bool = False

    @classmethod
    def of(cls, head: bytes, is_complete: bool) -> Self | None:
        """None if it takes more to tell."""
        opening, text = cls(), head[:HEAD_BYTES].replace(b"\r\r\n", b"\n")
        lines = text.splitlines()
        is_cut = not (text.endswith((b"\n", b"\r")) or (is_complete and len(head) <= HEAD_BYTES))
        for number, line in enumerate(lines[: len(lines) - is_cut], 1):
            line = line.removeprefix(b"\xef\xbb\xbf").strip(b" \t")
            if opening.rows and line in (b"", b"</s>", b"</sentence>"):
                opening.has_markup |= bool(line)
                return opening
            if line:
                opening._add(line, number)
        return opening if is_complete or len(head) >= HEAD_BYTES else None

    def _add(self, line: bytes, number: int) -> None:
        text = line.decode(errors="replace")
        if text[0] == "<" and _MARKUP.fullmatch(line):
            self.has_markup |= not self.rows or self.has_ids  # among bare words it may be one
        elif not (self.rows or self.names or text[0].isdigit()) and (names := _names_in(text)):
            self.names, self.header = names, line
        elif text[0] == "#" and not re.match(r"#[^ \t=]*\t", text):
            self.names = self.names or declared_names(text)
        else:
            self.has_ids = self.has_ids if self.rows else _is_row(line)
            self.first_line = self.first_line or number
            self.rows.append(text.split("\t") if "\t" in text else text.split() or [text])

    def format(self, by_name: FormatName | None) -> FormatName:
        """CoNLL is CoNLL under any name, such as out.mst."""
        if self.names or (self.has_ids and self.rows[0][0] == "1" and (by_name != "mst" or self._has_next_id())):
            return "conllu"
        is_counted = all(row[0] == str(number) for number, row in enumerate(self.rows, 1))
        is_malttab = not is_counted and self._has_heads(2) and all(len(row) == 4 for row in self.rows)
        return by_name or ("malttab" if is_malttab else "conllu")

    def columns(self, usual: Columns, given: Columns | None, file: str) -> Columns:
        """A file's own names hold, unless as many are given. Given ones leave a parsed CoNLL-U file alone."""
        if self.names and not flaw_in(self.names) and not (given and len(given.names) == len(self.names)):
            chosen = Columns(self._fitting_names(self.names, file), "declared")
        elif given and not ("HEAD" in given.names and given.names[6:7] != ("HEAD",) and self._is_parsed_conllu()):
            chosen = given
        elif (chosen := usual).is_standard:
            self._refuse_other_layout(file)
        return replace(chosen, header=self.header, has_markup=self.has_markup)

    def _fitting_names(self, names: tuple[str, ...], file: str) -> tuple[str, ...]:
        """Only a last column that is not ours, such as a predicate's arguments, may stand for several."""
        n_cells = len("\t".join(self.rows[0]).rstrip().split("\t")) if self.rows else 0
        if n_cells <= len(names) or names[-1] == UNUSED:
            return names
        if names != STANDARD[: len(names)]:
            cause = f"this line has {n_cells} columns where the file declares {len(names)}; correct their names"
            raise DataError(cause, file=file, line=self.first_line)
        return STANDARD

    def _refuse_other_layout(self, file: str) -> None:
        if not self.rows or len(self.rows[0]) == 10:
            return
        from arcwise.treebank.likely_columns import unparsed_layout

        if name := unparsed_layout(self.rows):
            cause = f"this looks like {name}, which --columns {name} reads; if it is not, give --columns conllu"
            raise DataError(cause, file=file, line=self.first_line)

    def _has_next_id(self) -> bool:
        return len(self.rows) == 1 or self.rows[1][0].partition("-")[0] == "2"

    def _is_parsed_conllu(self) -> bool:
        return self._has_heads(6) and all(len(row) == 10 for row in self.rows)

    def _has_heads(self, place: int) -> bool:
        heads = [row[place].strip() if place < len(row) else "" for row in self.rows]
        return "0" in heads and all(head == "_" or head.isdecimal() for head in heads)


def _names_in(line: str) -> tuple[str, ...] | None:
    """Of a header row. As a comment, it has tabs."""
    if "\t" not in line and line[0] == "#":
        return None
    names = known_names(line.removeprefix("#").split("\t") if "\t" in line else line.split())
    return names if "FORM" in names and len(set(names) - {UNUSED}) > 1 and ("\t" in line or line.isupper()) else None
