"""One pass of the tagger, through each sentence from left to right.

The first pass chooses a tag. Each later one chooses among the values that training saw with that tag, by their rank,
so the columns are consistent, and a set of thousands costs only as much as its largest share.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.words import Attribute, Words
from arcwise.features import Layout, scopes
from arcwise.pipeline import Doc
from arcwise.syntax.linear_labeller import LabelModel
from arcwise.system.storage import Component
from arcwise.tagger.ambiguity import Ambiguity
from arcwise.tagger.dictionary import Dictionary
from arcwise.tagger.items import group_items
from arcwise.tagger.relatives import keys_of
from arcwise.treebank import Field, Strings, checked_cells

ODDS_TEMPERATURE = 10.0
TAGGED_FIELDS = (Field.UPOS, Field.XPOS, Field.FEATS, Field.LEMMA)  # in the order of the passes

# Features read sequences of labels as they do guides. The first pass finds its ambiguity classes in place of TAGS.
TAGS, PREVIOUS, CLASSES, RELATIVES = range(N_SEQUENCES := 4)

type Limits = tuple[NDArray[np.int32], NDArray[np.bool_]]  # see `Labeller.label_trees`


@dataclass(frozen=True, eq=False)
class Pass:
    fields: list[Field]
    values: list[str]  # the fields' cells joined by tabs
    choices: NDArray[np.int32]  # [first pass's value, rank]: a value; the first pass has one row
    model: LabelModel
    ambiguity: Ambiguity | None = None
    relatives: Dictionary | None = None
    items: list[str] = field(default_factory=list)  # the model's outputs, if those are not the ranks

    @classmethod
    def load(cls, component: Component, layout: Layout, n_rows: int) -> Self:
        columns, values, parts = (
            component.get("columns", list[str]),
            component.get("values", list[str]),
            component.parts,
        )
        items = component.get("items", list[str])
        model = LabelModel.stored(component.part("model"), scopes.TAG, layout, len(items))
        choices = component.array("choices", np.int32, n_rows, len(model.names))
        fields = [field for field in TAGGED_FIELDS if field.name in columns]
        if not (0 <= choices.min() <= choices.max() < len(values) and 0 < len(fields) == len(columns)):
            raise ValueError("a tagger's choices do not fit its values and columns")
        checked_cells([value.replace("\t", "") for value in values])
        if fields != [Field.LEMMA] and any(value.count("\t") != len(fields) - 1 for value in values):
            raise ValueError("a tagger's values do not fit its columns")
        return cls(
            fields,
            values,
            choices,
            replace(model, groups=group_items(fields[0], values, choices, items)),
            Ambiguity.load(parts["ambiguity"]) if "ambiguity" in parts else None,
            Dictionary.load(parts["relatives"], len(values) + 1) if "relatives" in parts else None,
            items,
        )

    def component(self) -> Component:
        meta = {"columns": [field.name for field in self.fields], "values": self.values, "items": self.items}
        parts = {name: own.component() for name in ("model", "ambiguity", "relatives") if (own := getattr(self, name))}
        return Component("pass", meta, {"choices": self.choices}, parts)

    @cached_property
    def cells(self) -> list[Sequence[str]]:
        """For each field, each value's part."""
        return list(zip(*(value.split("\t") for value in self.values), strict=True))

    def columns(self, codes: NDArray[np.int32]) -> dict[Field, Strings]:
        return {field: Strings(codes, names) for field, names in zip(self.fields, self.cells, strict=True)}

    def relatives_of(self, words: Words, layout: Layout) -> Strings:
        if not self.relatives:
            return Strings(np.zeros(words.n_words, np.int32), [""])
        codes = self.relatives.look_up(keys_of(words, layout.column(Field.FORM, Attribute.STEM)), 0)
        return Strings(codes, ["", *self.values])

    def limits(self, rows: NDArray[np.int32], given: Mapping[Field, Strings]) -> Limits | None:
        """The ranks that agree with each word's given cells, or with as many of them as some rank does."""
        if not given.keys() & self.fields:
            return None
        columns = [(own, given[field]) for field, own in zip(self.fields, self.cells, strict=True) if field in given]
        keys, codes = distinct_rows([rows, *(column.codes for _, column in columns)])
        allowed = np.ones((len(keys), self.choices.shape[1]), bool)
        for (own, column), wanted in zip(columns, keys.T[1:, :, None], strict=True):
            places = {name: code for code, name in enumerate(column.names)}
            agrees = allowed & (np.array([places.get(cell, -2) for cell in own])[self.choices[keys[:, 0]]] == wanted)
            allowed = np.where(agrees.any(axis=1, keepdims=True), agrees, allowed)
        return np.where(allowed.all(axis=1), -1, np.arange(len(keys))).astype(np.int32)[codes], allowed

    def choose(
        self, words: Words, rows: NDArray[np.int32], odds: NDArray[np.float32] | None, limits: Limits | None
    ) -> Strings:
        sentences = words.longest_first()
        ranks = self.model.kernel.label_trees(
            words, None, sentences, odds=odds, temperature=ODDS_TEMPERATURE, limits=limits, groups=rows
        )
        return Strings(self.choices[rows, ranks], self.values)


def untagged(doc: Doc) -> Doc:
    blank = Strings(np.zeros(doc.batch.n_words, np.int32), ["_"])
    return Doc(doc.batch, dict.fromkeys(TAGGED_FIELDS, blank), guides=doc.guides)


def distinct_rows(columns: Sequence[NDArray[np.int32]]) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """The sorted combinations of codes from -1 up, and each word's."""
    table = np.stack(columns, axis=1)
    keys = np.ravel_multi_index(tuple(table.T + 1), table.max(axis=0, initial=0) + 2)
    _, examples, codes = np.unique(keys, return_index=True, return_inverse=True)
    return table[examples], codes
