"""Sentences as sequences of tag numbers, without their punctuation."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.words import Words, hash_text
from arcwise.errors import DataError
from arcwise.evaluation.annotation import Column, Flags, Indices
from arcwise.evaluation.punctuation import find_punctuation
from arcwise.features import WHOLE_FIELDS, Layout, Lexicon
from arcwise.pipeline import Doc
from arcwise.progress import Progress
from arcwise.treebank import Batch, Field

MOST_TAGS = 500  # rarer ones count as unknown: tables grow with the square of this number

type TagColumn = Literal["upos", "xpos"]


class Sequences(NamedTuple):
    tags: Indices
    starts: Indices  # the first tag of each sequence, then len(tags); no sequence is empty
    words: NDArray[np.intp]  # each tag's word in the batch

    def up_to(self, max_length: int) -> Sequences:
        lengths = np.diff(self.starts)
        is_short = lengths <= max_length
        kept = np.repeat(is_short, lengths)
        return Sequences(self.tags[kept], np.append(0, lengths[is_short].cumsum()).astype(np.int32), self.words[kept])

    def in_pieces(self, longest: int) -> Sequences:
        places = np.arange(len(self.tags)) - np.repeat(self.starts[:-1], np.diff(self.starts))
        return self._replace(starts=np.flatnonzero(np.append(places, 0) % longest == 0).astype(np.int32))


@dataclass(frozen=True)
class TagSet:
    layout: Layout
    column: str

    @classmethod
    def collect(cls, batch: Batch, wanted: TagColumn) -> Self:
        """Of the wanted column, or of the other if most words lack that one."""
        lexicon = Lexicon.collect(Doc(batch))
        column = next((name for name in (wanted, "upos", "xpos") if name in lexicon.filled), None)
        if column is None:
            raise DataError("most words have no UPOS or XPOS; tag them first", file=", ".join(batch.files))
        return cls(Layout(replace(lexicon, filled=[column])), column)

    @property
    def names(self) -> list[str]:
        return self.layout.lexicon.tags[self.column][:MOST_TAGS]

    @property
    def size(self) -> int:
        """The last number stands for every unknown tag."""
        return len(self.names) + 1

    def extract(self, batch: Batch) -> Words:
        return self.layout.extract(Doc(batch))

    def encode(self, words: Words, is_left_out: Flags) -> Sequences:
        kept = np.flatnonzero(~is_left_out)
        hashes = words.table[words.word_tokens()[kept], list(WHOLE_FIELDS).index(self.column)]
        known = np.array([hash_text(name) for name in self.names], np.uint32)
        order = known.argsort()
        nearest = order[known[order].searchsorted(hashes).clip(max=len(known) - 1)]
        tags = np.where(known[nearest] == hashes, nearest, len(known))
        return Sequences(tags.astype(np.int32), np.unique(kept.searchsorted(words.starts)).astype(np.int32), kept)


def punctuation_of(batch: Batch) -> Flags:
    return find_punctuation(Column(*batch.strings(Field.UPOS)), lambda: Column(*batch.strings(Field.FORM)))


def training_sequences(batch: Batch, tag_set: TagSet, max_length: int, progress: Progress) -> Sequences:
    short = tag_set.encode(tag_set.extract(batch), punctuation_of(batch)).up_to(max_length)
    if np.diff(short.starts).max(initial=0) < 2:
        cause = f"no sentence has from 2 to {max_length} words besides punctuation; add some, or raise max_length"
        raise DataError(cause, file=", ".join(batch.files))
    progress.note(
        f"learning from {len(short.starts) - 1:,} of {batch.n_sentences:,} sentences: "
        f"those of up to {max_length} words besides punctuation"
    )
    return short


def em_figures(number: int, n_iterations: int, objective: float, sequences: Sequences) -> dict[str, float]:
    """What to report of an iteration, which for most is nothing."""
    return {"objective": objective / len(sequences.tags)} if number % 10 == 0 or number == n_iterations else {}
