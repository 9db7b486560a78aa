"""The linear tagger's lemmas, given its other choices."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.labeller import FEWEST_OUTPUTS
from arcwise._core.scoring.softmax import score_words
from arcwise._core.scoring.words import Words
from arcwise.features import Layout, Linear, scopes
from arcwise.pipeline import Doc
from arcwise.pipeline.filling import Tags
from arcwise.system.storage import Component
from arcwise.tagger.agreement import Condition, penalty_rows
from arcwise.tagger.dictionary import Dictionary
from arcwise.tagger.lemmas import apply_rules, check_rules, look_up_rules
from arcwise.tagger.lemmatiser import Lemmatiser
from arcwise.tagger.passes import Pass
from arcwise.treebank import Field, Strings

MOST_WORDS = 4096  # that are scored at once


class LemmaModel(ABC):
    @abstractmethod
    def choose(self, doc: Doc, words: Words, first: Strings, tags: Tags) -> Strings:
        """`first` is what the first pass chose."""

    @abstractmethod
    def as_prior(self) -> tuple[Lemmatiser, Linear | None]: ...

    @abstractmethod
    def component(self) -> Component: ...


@dataclass(frozen=True)
class ScoredLemmas(LemmaModel):
    lemmatiser: Lemmatiser
    linear: Linear  # the log odds of its scored rules

    def choose(self, doc: Doc, words: Words, first: Strings, tags: Tags) -> Strings:
        def score(chosen: NDArray[np.intp], conditions: Sequence[Condition]) -> Iterator[NDArray[np.float32]]:
            for start in range(0, len(chosen), MOST_WORDS):
                part = slice(start, start + MOST_WORDS)
                scores = score_words(self.linear.scorer, words, chosen[part])[:, : self.lemmatiser.n_scored]
                yield scores + penalty_rows(conditions, part)

        return self.lemmatiser.choose(doc, list(tags.values()), score)

    def as_prior(self) -> tuple[Lemmatiser, Linear]:
        return self.lemmatiser, self.linear

    def component(self) -> Component:
        return Component("lemmas", parts={"lemmatiser": self.lemmatiser.component(), "linear": self.linear.component()})


@dataclass(frozen=True)
class ListedLemmas(LemmaModel):
    """Of format 1: a pass chooses among each tag's most frequent rules, whether they fit the form or not."""

    rules: Pass
    dictionary: Dictionary

    def choose(self, doc: Doc, words: Words, first: Strings, tags: Tags) -> Strings:
        guessed = self.rules.choose(words, first.codes, None, None).codes
        forms, rules = look_up_rules(self.dictionary, doc.strings(Field.FORM), first, guessed)
        return apply_rules(forms, Strings(rules, self.rules.values))

    def as_prior(self) -> tuple[Lemmatiser, None]:
        return Lemmatiser.of_dictionary(self.rules.values, self.dictionary), None

    def component(self) -> Component:
        return Component("listed", parts={"rules": self.rules.component(), "dictionary": self.dictionary.component()})


def load_lemmas(component: Component, layout: Layout, n_rows: int) -> LemmaModel:
    if component.kind == "listed":
        rules = Pass.load(component.part("rules"), layout, n_rows)
        check_rules(rules.values)
        return ListedLemmas(rules, Dictionary.load(component.part("dictionary"), len(rules.values)))
    lemmatiser = Lemmatiser.load(component.part("lemmatiser"))
    return ScoredLemmas(lemmatiser, Linear.load(component.part("linear"), scopes.TAG, layout, width_for(lemmatiser)))


def width_for(lemmatiser: Lemmatiser) -> int:
    """Rows are always wide, so that fine-tuning can add rules."""
    return max(lemmatiser.n_scored, FEWEST_OUTPUTS)
