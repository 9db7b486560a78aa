"""A file's columns by name, from which one map serves the reader and the writer. docs/formats.md has the rules."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, Self

from arcwise._core.text.batch import CARRIED, Batch, Field
from arcwise._core.text.column_map import MAX_COLUMNS, ColumnMap, restore, without_originals
from arcwise.errors import UsageError

type ColumnNames = str | os.PathLike[str] | Sequence[str]
"""The name of a layout, names of columns, or the path of MaltParser's XML."""

type TreeChoice = Literal["gold", "parse", "either"]
"""Where a layout has PHEAD beside HEAD: HEAD alone, PHEAD if that is filled, or HEAD if that is."""

UNUSED = "_"
STANDARD = tuple(field.name for field in Field)
TAGS, TREE = ("LEMMA", "UPOS", "XPOS", "FEATS"), ("HEAD", "DEPREL")
PREDICTED = {name: f"P{name}" for name in (*TAGS, *TREE)}  # stands beside the gold column, and takes the results
NAMED = {
    "conllu": ",".join(STANDARD),
    "conll2008": "ID,_,_,_,_,FORM,LEMMA,XPOS,HEAD,DEPREL",  # its trees are over the forms split at hyphens
    "conll2009": "ID,FORM,LEMMA,PLEMMA,XPOS,PXPOS,FEATS,PFEATS,HEAD,PHEAD,DEPREL,PDEPREL,_,_",
    "corenlp": "ID,FORM,LEMMA,XPOS,_,HEAD,DEPREL",
    "malttab": "FORM,XPOS,HEAD,DEPREL",
    "nlp4j": "ID,FORM,LEMMA,XPOS,FEATS,HEAD,DEPREL,_,_",
}
_KNOWN = {name: name for name in (*STANDARD, *PREDICTED.values())} | {
    **dict.fromkeys(("UPOSTAG", "CPOSTAG"), "UPOS"),
    **dict.fromkeys(("XPOSTAG", "POSTAG", "POS"), "XPOS"),
    **dict.fromkeys(("PPOSTAG", "PPOS"), "PXPOS"),
    **{"FEAT": "FEATS", "PFEAT": "PFEATS"},
}
_DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)")


def known_names(names: Iterable[str]) -> tuple[str, ...]:
    """Ours for those of other tools, and UNUSED for the rest."""
    given = [name.strip().upper() for name in names]
    has_xpos = any(_KNOWN.get(name) == "XPOS" and name != "POS" for name in given)
    known = ",".join("UPOS" if name == "POS" and has_xpos else _KNOWN.get(name, UNUSED) for name in given)
    return tuple(known.replace("DEPREL,PHEAD,PDEPREL", "DEPREL,DEPS,MISC").split(","))  # CoNLL-X's projective tree


def declared_names(comment: str) -> tuple[str, ...] | None:
    """Of a `global.columns` comment."""
    return known_names(match[1].split()) if (match := _DECLARATION.match(comment)) else None


def xml_columns(path: str) -> list[tuple[str, str]]:
    """Of MaltParser's description of a format: each column's name there, and ours."""
    from arcwise.treebank.format_xml import read_format

    return read_format(path, _KNOWN)


def flaw_in(names: Sequence[str]) -> str | None:
    if "FORM" not in names:
        return "no column is FORM"
    if twice := next((name for name in _KNOWN if names.count(name) > 1), None):
        return f"two columns are {twice}"
    return f"only the first {MAX_COLUMNS} columns can be read" if set(names[MAX_COLUMNS:]) - {UNUSED} else None


@dataclass(frozen=True)
class Columns:
    names: tuple[str, ...] = STANDARD
    origin: Literal["assumed", "declared", "given"] = "assumed"  # the surer, the fewer signs of a mistake count
    tree: TreeChoice = "either"
    header: bytes = b""  # a row of names
    has_markup: bool = False

    @classmethod
    def named(cls, text: ColumnNames) -> Self:
        """As `--columns` takes them."""
        text = os.fspath(text) if isinstance(text, str | os.PathLike) else ",".join(text)
        if text.lower().endswith(".xml"):
            names = [ours for _, ours in xml_columns(text)]
        else:
            names = NAMED.get(re.sub(r"[-\s]", "", text.lower()), text).replace(",", " ").split()
            _refuse_misspellings(names)
        if flaw := flaw_in(known := known_names(names)):
            raise UsageError(f"--columns {text}: {flaw}; give a list such as ID,FORM,_,XPOS, or {', '.join(NAMED)}")
        return cls(known, "given")

    @property
    def is_standard(self) -> bool:
        """But for any columns after the tenth."""
        return self.names[: len(STANDARD)] == STANDARD and set(self.names[len(STANDARD) :]) <= {UNUSED}

    @property
    def map(self) -> ColumnMap:
        return _map_of(self)

    def restore(self, text: bytes, written: Collection[Field]) -> bytes:
        """A batch's text in this layout. Only the `written` fields change, and the layout gains those that it lacks."""
        changed = {*written, *[Field.DEPS, Field.MISC] * (Field.HEAD in written)}  # they lose the old tree's traces
        places = {field: self._place(PREDICTED.get(field.name), field.name) for field in sorted(changed)}
        targets = sorted((place, field) for field, place in places.items() if place >= 0)
        added = [field for field, place in places.items() if place < 0 and field in written]
        return restore(text, targets, added, len(self.names), " ".join(field.name for field in added))

    def objection_to(self, comment: str) -> str | None:
        """To a `global.columns` among these columns."""
        if (names := declared_names(comment)) is None or names == self.names:
            return None
        if self.origin == "given" and (len(names) == len(self.names) or flaw_in(names)):
            return None
        if self.is_standard and (Columns(names).is_standard or names in (STANDARD[:6], STANDARD[:8])):
            return None
        if flaw := flaw_in(names):
            return f"in this global.columns, {flaw}; name the columns with --columns"
        return f"global.columns differs from the file's start, which has {','.join(self.names)}; make two files of it"

    def advice_on(self, row: str, place_of_heads: int) -> str:
        """For a row that does not fit."""
        if self.origin != "assumed" or not self.is_standard:
            return f"expected {','.join(self.names)} with tabs between them, or else name the layout with --columns"
        from arcwise.treebank.likely_columns import advice_on

        return advice_on(row, place_of_heads)

    def _place(self, *names: str | None) -> int:
        """Of the first that is there, or -1."""
        return next((self.names.index(name) for name in names if name and name in self.names), -1)

    def _source(self, name: str) -> tuple[int, int, int]:
        """See `ColumnMap`. Predicted columns are read together or not at all."""
        gold, predicted = self._place(name), self._place(PREDICTED.get(name))
        if predicted < 0 or (name in TREE and self.tree == "gold"):
            return gold, -1, -1
        if name in TREE and self.tree == "either" and gold >= 0:
            return gold, self._place("HEAD"), predicted
        return predicted, self._place("PHEAD") if name in TREE else self._place("PXPOS", "PUPOS", f"P{name}"), gold


@lru_cache(64)
def _map_of(columns: Columns) -> ColumnMap:
    is_plain = columns.is_standard and not (columns.header or columns.has_markup)
    needed = [place for place, name in enumerate(columns.names, 1) if name in ("ID", "FORM", *TAGS)]
    return ColumnMap(
        [] if is_plain else [columns._source(name) for name in STANDARD],
        max(needed),
        columns.header,
        has_markup=columns.has_markup,
        may_have_spaces=columns.is_standard or (max(needed) > 1 and columns.origin != "assumed"),
        checks_widths="ID" in columns.names,
        checks_quotes=columns.origin != "given",
        checks_heads=columns.is_standard and columns.origin == "assumed",
    )


def _refuse_misspellings(names: Sequence[str]) -> None:
    from difflib import get_close_matches

    for name in names:
        if name.upper() not in _KNOWN and (close := get_close_matches(name.upper(), _KNOWN, 1, 0.8)):
            raise UsageError(f"--columns has {name}; write {close[0]}, or {UNUSED} for a column that is only kept")


def as_read(batch: Batch, text: bytes, written: Collection[Field] = ()) -> bytes:
    """The batch's text, or what `render` made of it, in the layout of its file."""
    columns: Columns | None = batch.columns
    return columns.restore(text, written) if columns else text


def as_conllu(batch: Batch, text: bytes) -> bytes:
    """The same as CoNLL-U, which has further columns only if the file was such CoNLL-U."""
    return without_originals(text) if batch.columns else text


def count_others(batch: Batch) -> dict[str, int]:
    """What `as_conllu` leaves out."""
    if not batch.columns:
        return {}
    text, n_read = batch.text, sum(name in STANDARD for name in batch.columns.names)
    n_wider = len(re.findall(rb"(?m)^\d(?:[^\t\n]*+\t){%d}" % (len(STANDARD) + n_read), text))
    counts = {"words' other columns": n_wider, "lines of markup": len(re.findall(rb"%s[ME]<" % CARRIED.encode(), text))}
    return {kind: count for kind, count in counts.items() if count}
