"""MaltParser's XML descriptions of a layout."""

from collections.abc import Mapping

from arcwise.errors import UsageError
from arcwise.system.xml_files import children, read_xml

_ROLES = {"HEAD": "HEAD", "DEPENDENCY_EDGE_LABEL": "DEPREL", "OUTPUT": "DEPREL"}
_INPUTS = ("FORM", "LEMMA", "UPOS", "XPOS", "FEATS")
_USUAL = {6: ("ID", *_INPUTS), 2: ("FORM", "XPOS")}  # by the number of inputs before the heads


def read_format(path: str, known: Mapping[str, str]) -> list[tuple[str, str]]:
    """An input whose name is not `known` is what it would be in CoNLL-X or Malt-TAB, or else the first one left."""
    columns = children(path, read_xml(path, "dataformat"), "column")
    names = [column.get("name", "") for column in columns]
    categories = [column.get("category", "").upper() for column in columns]
    inputs = [place for place, category in enumerate(categories) if category == "INPUT"]
    ours = {categories.index(own): role for own, role in _ROLES.items() if own in categories}
    ours |= {place: own for place in inputs if (own := known.get(names[place].upper())) in ("ID", *_INPUTS)}
    usual = _USUAL.get(len(inputs), ()) if inputs == list(range(len(inputs))) else ()
    for place in (place for place in inputs if place not in ours):
        is_number = place == 0 and columns[0].get("type", "").upper() == "INTEGER"
        left = [
            name for name in (*usual[place : place + 1], *["ID"] * is_number, *_INPUTS) if name not in ours.values()
        ]
        if not left:
            raise UsageError(f"{path}: arcwise reads up to five INPUT columns and ID; make {names[place]} IGNORE")
        ours[place] = left[0]
    if len(columns) in (9, 10) and [ours.get(place) for place in range(8)] == ["ID", *_INPUTS, "HEAD", "DEPREL"]:
        ours |= {8: "DEPS", 9: "MISC"}
    return [(name, ours.get(place, "_")) for place, name in enumerate(names)]
