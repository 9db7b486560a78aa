"""MaltParser's data formats: its built-in ones, and XML descriptions of any other."""

import os
from typing import NamedTuple

from arcwise.errors import UsageError
from arcwise.treebank import FormatName
from arcwise.treebank.columns import NAMED, STANDARD, xml_columns

# The names of all built-in formats work in each, so that one feature model serves CoNLL-X and CoNLL-U.
_USUAL_COLUMNS = {
    **{column: column.lower() for column in STANDARD[:6]},
    **{"CPOSTAG": "upos", "UPOSTAG": "upos", "POSTAG": "xpos", "XPOSTAG": "xpos", "DEPREL": "label"},
}
_NAMES: tuple[FormatName, ...] = ("conllu", "conllx", "malttab")
_CONLL_2009 = "ID,FORM,LEMMA,_,XPOS,_,FEATS,_,HEAD,_,DEPREL,_,_,_"  # MaltParser ignores the predicted columns


class DataFormat(NamedTuple):
    name: FormatName
    columns: dict[str, str]  # from a feature model's names to ours
    layout: str | None = None  # as for --columns, if the name does not tell

    @property
    def spelling(self) -> str:
        """Which finds it again without its file."""
        return self.layout or self.name


def find_data_format(text: str) -> DataFormat:
    in_jar = text.lstrip("/").removeprefix("appdata/dataformat/").removesuffix(".xml")
    name = in_jar if "appdata/dataformat/" in text and not os.path.exists(text) else text.lower()
    for own in _NAMES:
        if name == own:
            return DataFormat(own, _USUAL_COLUMNS)
    if name == "conll2009" or "FORM" in text.split(","):
        return DataFormat("conllu", _USUAL_COLUMNS, _CONLL_2009 if name == "conll2009" else text)
    if not os.path.exists(text):
        raise UsageError(f"the format '{text}' is neither {', '.join(_NAMES)}, conll2009 nor an XML file")
    pairs = xml_columns(text)
    layout = [ours for _, ours in pairs]
    columns = {own: {"DEPREL": "label"}.get(ours, ours.lower()) for own, ours in pairs if ours in STANDARD[:8]}
    if tuple(layout[:8]) == STANDARD[:8] and len(layout) <= len(STANDARD):
        return DataFormat("conllu" if "MISC" in dict(pairs) else "conllx", columns)
    if "FORM" not in layout:
        raise UsageError(f"{text} has no INPUT column for the words")
    is_malttab = ",".join(layout) == NAMED["malttab"]
    return DataFormat("malttab", columns) if is_malttab else DataFormat("conllu", columns, ",".join(layout))
