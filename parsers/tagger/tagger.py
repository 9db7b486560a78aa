"""The tagger: UPOS, XPOS, FEATS and lemmas from the forms, for whichever cells are empty."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.words import Attribute, Words
from arcwise.features import Layout, Lexicon
from arcwise.features.input_checks import complaints, count_misfits
from arcwise.pipeline import Doc, Request, Stage
from arcwise.pipeline.filling import Tags, fill, given_cells, has_gaps
from arcwise.system.storage import Component
from arcwise.tagger.lemma_models import LemmaModel, load_lemmas
from arcwise.tagger.passes import CLASSES, N_SEQUENCES, PREVIOUS, RELATIVES, TAGGED_FIELDS, TAGS, Pass
from arcwise.treebank import Field, Strings, word_indices

ALL_BUT_FORM = sum(1 << field for field in TAGGED_FIELDS)

type Odds = NDArray[np.float32]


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
    passes: list[Pass]
    lemmas: LemmaModel | None = None

    @property
    def writes(self) -> Collection[Field]:
        return [field for own in self.passes for field in own.fields] + [Field.LEMMA] * bool(self.lemmas)

    def choose(self, words: Words, given: Tags, odds: Odds | None = None) -> Iterator[Strings]:
        """Each pass's values. `odds` receives the first one's log odds."""
        rows, layout = np.zeros(words.n_words, np.int32), self.layout
        for sequence in (PREVIOUS, CLASSES):
            layout.show(words, sequence, Strings(rows, [""]))
        for own in self.passes:
            is_first = own is self.passes[0]
            if own.ambiguity:
                layout.show(words, TAGS if is_first else CLASSES, own.ambiguity.of(words))
            layout.show(words, RELATIVES, own.relatives_of(words, layout))
            yield (chosen := own.choose(words, rows, odds if is_first else None, own.limits(rows, given)))
            if is_first:
                rows = chosen.codes
                layout.show(words, TAGS, chosen)
            layout.show(words, PREVIOUS, chosen)

    def tag(self, doc: Doc, words: Words, given: Tags, odds: Odds | None = None) -> Tags:
        columns, choices = dict[Field, Strings](), list(self.choose(words, given, odds))
        for own, chosen in zip(self.passes, choices, strict=True):
            columns |= own.columns(chosen.codes)
        if self.lemmas:
            columns[Field.LEMMA] = self.lemmas.choose(doc, words, choices[0], columns)
        return columns

    def component(self) -> Component:
        parts = {"lexicon": self.layout.lexicon.component()}
        parts |= {f"stage{number}": own.component() for number, own in enumerate(self.passes, 1)}
        return Component("tagger", parts=parts | ({"lemmas": self.lemmas.component()} if self.lemmas else {}))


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
    if layout.lexicon.n_guides > N_SEQUENCES or not passes[0].ambiguity or any(Field.LEMMA in p.fields for p in passes):
        raise ValueError("a tagger's passes do not fit together")
    if any(own.relatives for own in passes):
        layout.column(Field.FORM, Attribute.STEM)
    lemmas = load_lemmas(parts["lemmas"], layout, len(passes[0].values)) if "lemmas" in parts else None
    return Tagger(layout, passes, lemmas)
