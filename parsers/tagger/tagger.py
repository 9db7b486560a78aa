"""The tagger: UPOS, XPOS, FEATS and lemmas from the forms, for whichever cells are empty."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.words import Words
from arcwise.features import Layout, Lexicon
from arcwise.features.input_checks import complaints, count_misfits
from arcwise.pipeline import Doc, Request, Stage
from arcwise.pipeline.filling import Tags, fill, given_cells, has_gaps
from arcwise.system.storage import Component
from arcwise.tagger.ambiguity import Ambiguity
from arcwise.tagger.dictionary import Dictionary
from arcwise.tagger.lemmas import apply_rules, look_up_rules
from arcwise.tagger.passes import TAGGED_FIELDS, Pass
from arcwise.treebank import Field, Strings, word_indices

# Features read two sequences of labels. In the first pass, one is each form's ambiguity class; in a later one, they
# are the choices of the first pass and of the previous one.
N_SEQUENCES = 2
ALL_BUT_FORM = sum(1 << field for field in TAGGED_FIELDS)

Odds = NDArray[np.float32]


class Tagging(Stage):
    abilities = ("retag",)

    layout: Layout

    @abstractmethod
    def tag(self, doc: Doc, words: Words, given: Tags) -> Tags:
        """For every word, in agreement with its `given` cells if that can be."""

    @property
    def reads(self) -> Collection[Field]:
        return (Field.FORM,)

    def extract(self, doc: Doc) -> Words:
        return self.layout.extract(doc, np.full(doc.batch.n_sentences, ALL_BUT_FORM, np.uint8))

    def apply(self, doc: Doc, request: Request) -> Doc:
        given = given_cells(doc, self.writes, request)
        wanted = np.flatnonzero(has_gaps(doc, self.writes, given))
        if 2 * len(wanted) >= doc.batch.n_sentences:
            words = self.extract(doc)
            return fill(doc, self.tag(doc, words, given), given).counted(count_misfits(self.layout.lexicon, words, doc))
        part, places = doc.select(wanted), word_indices(doc.batch.starts, wanted)
        own = {field: Strings(codes[places], names) for field, (codes, names) in given.items()}
        tags = {}
        for field, (codes, names) in self.tag(part, self.extract(part), own).items():
            tags[field] = Strings(np.zeros(doc.batch.n_words, np.int32), names)
            tags[field].codes[places] = codes
        return fill(doc, tags, given)

    def complaints(self, counts: Counter[str], columns: Collection[Field]) -> Mapping[str, str]:
        return dict(complaints(self.layout.lexicon, counts, self.reads))


@dataclass(frozen=True, eq=False)
class Tagger(Tagging):
    layout: Layout
    ambiguity: Ambiguity
    passes: list[Pass]
    dictionary: Dictionary | None

    @property
    def writes(self) -> Collection[Field]:
        return [field for own in self.passes for field in own.fields]

    def choose(self, words: Words, given: Tags, odds: Odds | None = None) -> Iterator[Strings]:
        """Each pass's values. `odds` receives the first one's log odds."""
        rows = np.zeros(words.n_words, np.int32)
        self.layout.show(words, 0, self.ambiguity.of(words))
        self.layout.show(words, 1, Strings(rows, [""]))
        for own in self.passes:
            is_first = own is self.passes[0]
            yield (chosen := own.choose(words, rows, odds if is_first else None, own.limits(rows, given)))
            if is_first:
                rows = chosen.codes
                self.layout.show(words, 0, chosen)
            if own is not self.passes[-1]:
                self.layout.show(words, 1, chosen)

    def tag(self, doc: Doc, words: Words, given: Tags, odds: Odds | None = None) -> Tags:
        columns, choices = {}, list(self.choose(words, given, odds))
        for own, chosen in zip(self.passes, choices, strict=True):
            if own.is_lemma and self.dictionary:
                forms, rules = look_up_rules(self.dictionary, doc.strings(Field.FORM), choices[0], chosen.codes)
                columns[Field.LEMMA] = apply_rules(forms, Strings(rules, own.values))
            else:
                columns |= {
                    field: Strings(chosen.codes, names) for field, names in zip(own.fields, own.cells, strict=True)
                }
        return columns

    def component(self) -> Component:
        parts = {"lexicon": self.layout.lexicon.component(), "ambiguity": self.ambiguity.component()}
        parts |= {f"stage{number}": own.component() for number, own in enumerate(self.passes, 1)}
        return Component(
            "tagger", parts=parts | ({"dictionary": self.dictionary.component()} if self.dictionary else {})
        )


class TaggerPair(Tagging):
    """Two taggers' choices have no common codes to add scores by, so the surer one decides each word."""

    def __init__(self, first: Tagger, second: Tagger, share: float) -> None:
        self.first, self.second, self.share = first, second, share  # of the first
        self.layout = first.layout

    @property
    def writes(self) -> Collection[Field]:
        return {*self.first.writes, *self.second.writes}

    def tag(self, doc: Doc, words: Words, given: Tags) -> Tags:
        odds = np.zeros((2, words.n_words), np.float32)
        first = self.first.tag(doc, words, given, odds[0])
        second = self.second.tag(doc, self.second.extract(doc), given, odds[1])
        sureness = np.logaddexp(0, odds.round(3))
        takes_first = self.share * sureness[0] > (1 - self.share) * sureness[1]
        columns = {**second, **first}
        for field in first.keys() & second.keys():
            codes = np.where(takes_first, first[field].codes, second[field].codes + len(first[field].names))
            columns[field] = Strings(codes, [*first[field].names, *second[field].names])
        return columns

    def component(self) -> Component:
        parts = {"first": self.first.component(), "second": self.second.component()}
        return Component("tagger", {"share": self.share}, parts=parts)


def load(component: Component) -> Tagging:
    if "share" in component.meta:
        first, second = (_load_single(component.part(name)) for name in ("first", "second"))
        return TaggerPair(first, second, component.get("share", float))
    return _load_single(component)


def _load_single(component: Component) -> Tagger:
    layout, parts = Layout(Lexicon.load(component.part("lexicon"))), component.parts
    passes = [Pass.load(component.part("stage1"), layout, 1)]
    while (name := f"stage{len(passes) + 1}") in parts:
        passes.append(Pass.load(parts[name], layout, len(passes[0].values)))
    dictionary = Dictionary.load(component.part("dictionary"), len(passes[-1].values)) if passes[-1].is_lemma else None
    if layout.lexicon.n_guides != N_SEQUENCES or any(own.is_lemma for own in passes[:-1]):
        raise ValueError("a tagger's passes do not fit together")
    return Tagger(layout, Ambiguity.load(component.part("ambiguity")), passes, dictionary)
