"""Whether input is what a model was trained for: sentences to refuse, and files to warn of."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.words import Words
from arcwise.errors import DataError
from arcwise.features.lexicon import WHOLE_FIELDS, Lexicon
from arcwise.treebank import Batch, Field

TAG_COLUMNS = ("upos", "xpos")
# A column is reported below this part of its share in training. Genres differ widely in how many words have FEATS.
LEAST_PART = {"lemma": 0.8, "upos": 0.8, "xpos": 0.8, "feats": 0.5}
DEVIATIONS = 4.0  # and only if chance is this far from explaining it
STRANGE_TAGS = 0.03  # of the words, beyond twice what training leads one to expect
LEAST_KNOWN = 0.45  # of the forms that training leads one to expect to know
FEWEST_FORMS = 20  # to judge a language by
MOST_EXAMPLES = 5


def find_untaggable(lexicon: Lexicon, words: Words, batch: Batch) -> dict[int, DataError]:
    """The sentences that have no column of tags that the model can use."""
    sentences = np.flatnonzero(words.untagged & lexicon.needs_tags).tolist()
    return {sentence: batch.error(_explain(lexicon, batch.fields(sentence)), sentence) for sentence in sentences}


def _explain(lexicon: Lexicon, rows: list[list[str]]) -> str:
    found = {name: [row[WHOLE_FIELDS[name]] for row in rows if row[WHOLE_FIELDS[name]] != "_"] for name in TAG_COLUMNS}
    if not (both := list(dict.fromkeys(found["upos"] + found["xpos"]))):
        return "the model needs tags, and this sentence has none in UPOS or XPOS; tag it first, or train with --tagger"
    crossed = [tag in lexicon.tags[other] for name, other in (TAG_COLUMNS, TAG_COLUMNS[::-1]) for tag in found[name]]
    known = "; ".join(f"{name.upper()} such as {' '.join(tags[:5])}" for name, tags in lexicon.tags.items() if tags)
    if 2 * sum(crossed) > len(crossed) > 1:
        return f"the two tag columns look swapped; the model takes {known}. UPOS is column 4, and XPOS column 5"
    return (
        f"the model does not know most of this sentence's tags ({' '.join(both[:8])}); it was trained on "
        f"{known}. Use the same tag set in the same columns, or another model"
    )


@dataclass
class Fit:
    """What a model met in some words of one file."""

    n_sentences: int = 0
    n_words: int = 0
    n_empty: NDArray[np.int64] = field(default_factory=lambda: np.zeros(Field.HEAD, np.int64))  # for each field
    n_unknown: NDArray[np.int64] = field(default_factory=lambda: np.zeros(Field.HEAD, np.int64))
    n_glued: int = 0
    strange_tags: dict[str, list[str]] = field(default_factory=dict)  # some for each column

    @classmethod
    def of(cls, lexicon: Lexicon, words: Words, batch: Batch) -> Self:
        fit = cls(words.n_sentences, words.n_words, words.n_empty, words.n_unknown, words.n_glued)
        for name in TAG_COLUMNS:
            if fit._has_strange_tags(lexicon, name):
                known = {"_", *lexicon.tags[name]}
                tags = [tag for tag in batch.strings(WHOLE_FIELDS[name])[1] if tag not in known]
                fit.strange_tags[name] = tags[:MOST_EXAMPLES]
        return fit

    def add(self, other: "Fit") -> None:
        self.n_sentences += other.n_sentences
        self.n_words += other.n_words
        self.n_empty, self.n_unknown = self.n_empty + other.n_empty, self.n_unknown + other.n_unknown
        self.n_glued += other.n_glued
        self.strange_tags = other.strange_tags | self.strange_tags

    def complaints(self, lexicon: Lexicon, columns: Collection[str]) -> Iterator[tuple[str, str]]:
        """Each column that is amiss, of those that the model reads, and what to say of it."""
        n = self.n_words
        for name in columns:
            n_unknown, n_empty = (int(counts[WHOLE_FIELDS[name]]) for counts in (self.n_unknown, self.n_empty))
            if name == "form":
                expected, n_spelled = 1 - lexicon.novelty.get("form", 1), n - n_empty
                if n_spelled >= FEWEST_FORMS and _falls_short(n_spelled - n_unknown, n_spelled, expected, LEAST_KNOWN):
                    yield name, f"{n_unknown / n_spelled:.0%} of the words are unknown; is this another language?"
            elif self._has_strange_tags(lexicon, name):
                cause = f"{name.upper()} does not hold the model's tags for {n_unknown / n:.0%} of the words"
                found, usual = (" ".join(tags[name][:MOST_EXAMPLES]) for tags in (self.strange_tags, lexicon.tags))
                yield name, f"{cause} ({found}, where training had {usual} …), and counts as empty there"
            elif _falls_short(n - n_empty, n, share := lexicon.shares.get(name, 0), LEAST_PART[name]):
                cause = f"{name.upper()} is empty for {n_empty / n:.0%} of the words"
                yield (
                    name,
                    f"{cause}, but {'most' if share >= 0.5 else 'far more'} had it in training; expect lower accuracy",
                )

    def _has_strange_tags(self, lexicon: Lexicon, name: str) -> bool:
        tolerated = (STRANGE_TAGS + 2 * lexicon.novelty.get(name, 0)) * self.n_words
        return name in lexicon.filled and bool(self.n_unknown[WHOLE_FIELDS[name]] > max(tolerated, 1))


def _falls_short(count: int, n_words: int, share: float, least_part: float) -> bool:
    expected = n_words * share
    return count < least_part * expected and expected - count > DEVIATIONS * math.sqrt(expected * (1 - share))
