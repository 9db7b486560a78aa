"""MaltParser's data formats: its three built-in ones, and XML descriptions of the same layouts."""

import os
from typing import NamedTuple

from arcwise.compat.xml_files import children, read_xml
from arcwise.errors import UsageError
from arcwise.treebank import FormatName

_CONLL_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "label")
_LAYOUTS: dict[FormatName, tuple[str, ...]] = {"conllx": _CONLL_COLUMNS, "malttab": ("form", "xpos", "head", "label")}
_CATEGORIES = {"head": ("HEAD",), "label": ("DEPENDENCY_EDGE_LABEL", "OUTPUT")}
# The names of all built-in formats work in each, so that one feature model serves CoNLL-X and CoNLL-U.
_USUAL_COLUMNS = {
    **{column.upper(): column for column in _CONLL_COLUMNS[:6]},
    **{"CPOSTAG": "upos", "UPOSTAG": "upos", "POSTAG": "xpos", "XPOSTAG": "xpos", "DEPREL": "label"},
}

_NAMES: tuple[FormatName, ...] = ("conllu", "conllx", "malttab")


class DataFormat(NamedTuple):
    name: FormatName
    columns: dict[str, str]  # from a feature model's names to ours


def find_data_format(text: str) -> DataFormat:
    for name in _NAMES:
        if text.lower() == name or (text.lstrip("/") == f"appdata/dataformat/{name}.xml" and not os.path.exists(text)):
            return DataFormat(name, _USUAL_COLUMNS)
    if not os.path.exists(text):
        raise UsageError(f"the format '{text}' is neither {', '.join(_NAMES)} nor an XML file")
    columns = children(text, read_xml(text, "dataformat"), "column")
    categories = [column.get("category", "").upper() for column in columns]
    names = [column.get("name", "") for column in columns]
    for name, layout in _LAYOUTS.items():
        if not len(layout) <= len(columns) <= len(layout) + 2 * (name == "conllx"):
            continue
        places = zip(categories, layout, strict=False)
        if all(category in _CATEGORIES.get(place, ("INPUT",)) for category, place in places):
            return DataFormat("conllu" if "MISC" in names else name, dict(zip(names, layout, strict=False)))
    raise UsageError(
        f"{text}: this layout is not supported. Columns may have any names, but must stand as in conllx (six INPUT "
        "columns, HEAD, the label, and up to two more) or in malttab; rearrange the data with cut or awk"
    )
