"""The tagger: a labeller that goes through each sentence from left to right, once for each stage.

The first stage chooses a tag. Each later one chooses among the values that training saw with that tag, by their rank,
so the columns are consistent, and a set of thousands costs only as much as its largest share.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.words import Words
from arcwise.features import scopes
from arcwise.features.lexicon import Lexicon
from arcwise.labels import LabelModel
from arcwise.parser import Parse
from arcwise.storage import Component
from arcwise.tagger.ambiguity import Ambiguity
from arcwise.tagger.dictionary import Dictionary
from arcwise.tagger.lemmas import apply_rule, apply_rules, lemma_keys
from arcwise.treebank import Batch, Field, Strings

# The first stage's guide is each form's ambiguity class. A later one's are the first stage, and the stage before it.
N_GUIDES = 2
ODDS_TEMPERATURE = 10.0
Limits = tuple[NDArray[np.int32], NDArray[np.bool_]]  # see `Labeller.label_trees`

ALL_BUT_FORM = sum(1 << field for field in (Field.LEMMA, Field.UPOS, Field.XPOS, Field.FEATS))


@dataclass(frozen=True, eq=False)
class Stage:
    columns: list[str]  # names of fields
    values: list[str]  # the columns' cells joined by tabs, or lemma rules
    choices: NDArray[np.int32]  # [first stage's value, rank]: a value; the first stage has one row
    model: LabelModel

    @classmethod
    def load(cls, component: Component, lexicon: Lexicon, n_rows: int) -> Self:
        columns, values, choices = component.meta["columns"], component.meta["values"], component.arrays["choices"]
        model = LabelModel.stored(component.parts["model"], scopes.TAG, lexicon)
        is_sound = choices.dtype == np.int32 and choices.shape == (n_rows, len(model.names))
        if not is_sound or not 0 <= choices.min() <= choices.max() < len(values) or set("\r\n") & set("".join(values)):
            raise ValueError("a tagger's choices do not fit its values")
        if not all(ALL_BUT_FORM >> Field[column] & 1 for column in columns):
            raise ValueError("a tagger cannot write this column")
        for rule in values * (columns == ["LEMMA"]):
            apply_rule("", rule)
        return cls(columns, values, choices, model)

    def component(self) -> Component:
        meta = {"columns": self.columns, "values": self.values}
        return Component("stage", meta, {"choices": self.choices}, {"model": self.model.component()})

    def limits(self, rows: NDArray[np.int32], given: Mapping[Field, Strings]) -> Limits | None:
        """The ranks that agree with each word's given cells. A word that none agrees with is left free."""
        cells = dict(zip(self.columns, self.cells(), strict=True))
        columns = [(cells[name], given[Field[name]]) for name in self.columns if Field[name] in given]
        if not columns:
            return None
        keys = np.stack([rows, *(column.codes for _, column in columns)], axis=1)
        keys, codes = np.unique(keys, axis=0, return_inverse=True)
        allowed = np.ones((len(keys), self.choices.shape[1]), bool)
        for (own, column), wanted in zip(columns, keys.T[1:, :, None], strict=True):
            places = {name: code for code, name in enumerate(column.names)}
            offered = np.array([places.get(cell, -2) for cell in own])[self.choices[keys[:, 0]]]
            allowed &= (offered == wanted) | (wanted < 0)
        is_limited = allowed.any(axis=1) & (keys[:, 1:] >= 0).any(axis=1)
        return np.where(is_limited, np.arange(len(keys)), -1).astype(np.int32)[codes.ravel()], allowed

    def cells(self) -> list[Sequence[str]]:
        """For each column, each value's part."""
        if len(self.columns) == 1:
            return [self.values]
        return list(zip(*(value.split("\t") for value in self.values), strict=True))

    def choose(
        self, words: Words, rows: NDArray[np.int32], odds: NDArray[np.float32] | None, limits: Limits | None
    ) -> Strings:
        flat, sentences = np.zeros(words.n_words, np.int32), np.arange(words.n_sentences, dtype=np.int32)
        ranks = self.model.kernel.label_trees(
            words, flat, sentences, odds=odds, temperature=ODDS_TEMPERATURE, limits=limits
        )
        return Strings(self.choices[rows, ranks], self.values)


@dataclass(frozen=True, eq=False)
class Tagger:
    lexicon: Lexicon
    ambiguity: Ambiguity
    stages: list[Stage]
    dictionary: Dictionary | None
    settings: dict[str, Any]

    def choose(
        self, batch: Batch, given: Mapping[Field, Strings], odds: NDArray[np.float32] | None = None
    ) -> Iterator[Strings]:
        """Each stage's values, which agree with the `given` cells if they can. `odds` receives the first's log odds."""
        rows = np.zeros(batch.n_words, np.int32)
        guides = [as_guide(Strings(rows, [""]))] * N_GUIDES
        words = self.lexicon.extract(batch, guides, np.full(batch.n_sentences, ALL_BUT_FORM, np.uint8))
        self.lexicon.show_guide(words, 0, as_guide(self.ambiguity.of(words)))
        for stage in self.stages:
            is_first = stage is self.stages[0]
            yield (chosen := stage.choose(words, rows, odds if is_first else None, stage.limits(rows, given)))
            if is_first:
                rows = chosen.codes
                self.lexicon.show_guide(words, 0, as_guide(chosen))
            if stage is not self.stages[-1]:
                self.lexicon.show_guide(words, 1, as_guide(chosen))

    def tag(self, batch: Batch, odds: NDArray[np.float32] | None = None) -> dict[Field, Strings]:
        """Reads FORM alone. Safe to call from several threads at once."""
        columns, choices = {}, list(self.choose(batch, {}, odds))
        for stage, chosen in zip(self.stages, choices, strict=True):
            if stage.columns == ["LEMMA"] and self.dictionary:
                forms = Strings(*batch.strings(Field.FORM))
                rules = Strings(self.dictionary.look_up(lemma_keys(forms, choices[0]), chosen.codes), stage.values)
                columns[Field.LEMMA] = apply_rules(forms, rules)
            else:
                for column, names in zip(stage.columns, stage.cells(), strict=True):
                    columns[Field[column]] = Strings(chosen.codes, names)
        return columns

    def component(self) -> Component:
        parts = {f"stage{number}": stage.component() for number, stage in enumerate(self.stages, 1)}
        parts["ambiguity"] = self.ambiguity.component()
        if self.dictionary:
            parts["dictionary"] = self.dictionary.component()
        return Component("tagger", {"settings": self.settings}, parts={"lexicon": self.lexicon.component(), **parts})


@dataclass(frozen=True, eq=False)
class TaggerPair:
    """Two taggers' choices have no common codes to add scores by, so the surer one decides each word."""

    first: Tagger
    second: Tagger
    share: float  # of the first

    @property
    def settings(self) -> dict[str, Any]:
        return self.first.settings

    def tag(self, batch: Batch) -> dict[Field, Strings]:
        odds = np.zeros((2, batch.n_words), np.float32)
        first, second = self.first.tag(batch, odds[0]), self.second.tag(batch, odds[1])
        sureness = np.logaddexp(0, odds.round(3))
        takes_first = self.share * sureness[0] > (1 - self.share) * sureness[1]
        columns = second | first
        for field in first.keys() & second.keys():
            codes = np.where(takes_first, first[field].codes, second[field].codes + len(first[field].names))
            columns[field] = Strings(codes, [*first[field].names, *second[field].names])
        return columns

    def component(self) -> Component:
        parts = {"first": self.first.component(), "second": self.second.component()}
        return Component("tagger", {"share": self.share}, parts=parts)


def as_guide(chosen: Strings) -> Parse:
    return Parse(np.zeros_like(chosen.codes), chosen.codes, list(chosen.names))


def load(component: Component) -> Tagger | TaggerPair:
    if "share" in component.meta:
        first, second = (_load_single(component.parts[name]) for name in ("first", "second"))
        return TaggerPair(first, second, float(component.meta["share"]))
    return _load_single(component)


def _load_single(component: Component) -> Tagger:
    parts = component.parts
    lexicon = Lexicon.load(parts["lexicon"])
    stages = [Stage.load(parts["stage1"], lexicon, 1)]
    while (name := f"stage{len(stages) + 1}") in parts:
        stages.append(Stage.load(parts[name], lexicon, len(stages[0].values)))
    dictionary = Dictionary.load(parts["dictionary"], len(stages[-1].values)) if "dictionary" in parts else None
    return Tagger(lexicon, Ambiguity.load(parts["ambiguity"]), stages, dictionary, dict(component.meta["settings"]))
