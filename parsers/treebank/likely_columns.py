"""Guesses the layout of rows that are not CoNLL-U, for a message."""

from collections.abc import Sequence

from arcwise.treebank.universal import UNIVERSAL_TAGS

_USUAL = "CoNLL-U and CoNLL-X have 10 (or only the first 6 or 8), separated by tabs"
_FEW_CELLS = {1: "; for words alone, give --columns FORM"} | dict.fromkeys(
    (2, 3, 4), "; if these are columns, name them, as in --columns FORM,XPOS"
)


def advice_on(row: str, place_of_heads: int = -1) -> str:
    cells = [cell.strip() for cell in row.rstrip().split("\t")] if "\t" in row else row.split()
    has_id = cells[:1] != [] and cells[0].replace("-", "").replace(".", "").isdigit()
    if "\t" not in row and not (has_id and ("_" in cells or place_of_heads > 0)):
        return (
            "expected CoNLL-U or CoNLL-X: one word per line in tab-separated columns (ID, FORM, LEMMA, ...) and a "
            "blank line after each sentence" + _FEW_CELLS.get(len(cells), "")
        )
    if place_of_heads < 0:
        place_of_heads = next((place for place, cell in enumerate(cells) if place > has_id and cell.isdigit()), -1)
    name = _named(cells, place_of_heads) if has_id else "malttab" * (len(cells) == 2 or place_of_heads == 2)
    if name:
        return f"it looks like {name}, which --columns {name} reads"
    return f"{_USUAL}; for another layout, name the columns, as in --columns {_listed(cells, has_id, place_of_heads)}"


def _named(cells: Sequence[str], place_of_heads: int) -> str | None:
    if len(cells) in (7, 9) and (place_of_heads == 5 or cells[5:7] == ["_", "_"]):
        return "corenlp" if len(cells) == 7 else "nlp4j"
    if len(cells) >= 12 and place_of_heads in (8, 9) and (cells[9].isdigit() or cells[9] in ("_", "-1")):
        return "conll2009"
    return "conll2008" if len(cells) >= 10 and place_of_heads == 8 else None


def _listed(cells: Sequence[str], has_id: bool, place_of_heads: int) -> str:
    names = ["ID"] * has_id + ["FORM"]
    for place, cell in enumerate(cells[len(names) : 20], len(names)):
        fits = {
            "HEAD": place == place_of_heads,
            "DEPREL": place == place_of_heads + 1,
            "UPOS": cell in UNIVERSAL_TAGS,
            "LEMMA": cell[:2].lower() == cells[has_id][:2].lower() or (has_id and place == 2 and cell.islower()),
            "FEATS": "=" in cell,
            "XPOS": cell.isupper(),
        }
        names.append(next((name for name, does in fits.items() if does and name not in names), "_"))
    return ",".join(names)


def unparsed_layout(rows: Sequence[Sequence[str]]) -> str | None:
    """The name of a layout that passes for CoNLL-U while it has no heads."""
    if any(len(row) < 8 or row[6].isdigit() for row in rows):
        return None
    if all(row[5] == row[1] != "_" for row in rows) and any(row[1].isalpha() for row in rows):
        return "conll2008"
    n_lemmas = sum(row[3].isalpha() and row[3].lower() in (row[1].lower(), row[2].lower()) for row in rows)
    has_late_tags = all(row[3] == row[4] == "_" != row[5] and "=" not in row[5] for row in rows)
    return "conll2009" if len(rows[0]) >= 12 and (2 * n_lemmas >= len(rows) or has_late_tags) else None
