"""Sentences as sequences of tag numbers, without their punctuation."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.words import Words, hash_text
from arcwise.errors import DataError
from arcwise.evaluation.annotation import Column, Flags, Indices
from arcwise.evaluation.punctuation import find_punctuation
from arcwise.features.lexicon import WHOLE_FIELDS, Lexicon
from arcwise.progress import Progress
from arcwise.tags import find_untagged
from arcwise.treebank import Batch, Field, ReadOptions, read_batches, source_name
from arcwise.treebank.reader import Sources, listed

MOST_TAGS = 500  # rarer ones count as unknown: tables grow with the square of this number

TagColumn = Literal["upos", "xpos"]


class Sequences(NamedTuple):
    tags: Indices
    starts: Indices  # the first tag of each sequence, then len(tags); no sequence is empty
    words: NDArray[np.intp]  # each tag's word in the batch

    def up_to(self, max_length: int) -> "Sequences":
        lengths = np.diff(self.starts)
        is_short = lengths <= max_length
        kept = np.repeat(is_short, lengths)
        return Sequences(self.tags[kept], np.append(0, lengths[is_short].cumsum()).astype(np.int32), self.words[kept])

    def in_pieces(self, longest: int) -> "Sequences":
        places = np.arange(len(self.tags)) - np.repeat(self.starts[:-1], np.diff(self.starts))
        return self._replace(starts=np.flatnonzero(np.append(places, 0) % longest == 0).astype(np.int32))


@dataclass(frozen=True)
class TagSet:
    lexicon: Lexicon
    column: str

    @classmethod
    def collect(cls, batch: Batch, wanted: TagColumn) -> Self:
        """Of the wanted column, or of the other if most words lack that one."""
        lexicon = Lexicon.collect(batch)
        column = next((name for name in (wanted, "upos", "xpos") if name in lexicon.filled), None)
        if column is None:
            raise DataError("most words have no UPOS or XPOS; tag them first", file=", ".join(batch.files))
        lexicon.filled = [column]
        return cls(lexicon, column)

    @property
    def names(self) -> list[str]:
        return self.lexicon.tags[self.column][:MOST_TAGS]

    @property
    def size(self) -> int:
        """The last number stands for every unknown tag."""
        return len(self.names) + 1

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


def read_tagged(sources: Sources, options: ReadOptions, progress: Progress) -> Batch:
    """Refuses a sentence without tags, or leaves it out with a warning under `skip_invalid`."""
    sources, parts = listed(sources), []
    for batch in read_batches(sources, options):
        is_untagged = np.logical_and.reduceat(find_untagged(batch), batch.starts[:-1])
        cause = "induction needs tags, and this sentence has none in UPOS or XPOS; tag it first"
        for error in (*batch.problems, *(batch.error(cause, i) for i in np.flatnonzero(is_untagged).tolist())):
            if not options.skip_invalid:
                raise error
            progress.warn(f"skipped {error}")
        parts.append(batch.select(np.flatnonzero(~is_untagged)) if batch.problems or is_untagged.any() else batch)
    batch = Batch.concatenate(parts)
    if batch.n_sentences == 0:
        raise DataError("no sentences; induction needs tagged text", file=", ".join(map(source_name, sources)))
    return batch


def training_sequences(batch: Batch, tag_set: TagSet, max_length: int, progress: Progress) -> Sequences:
    short = tag_set.encode(tag_set.lexicon.extract(batch), punctuation_of(batch)).up_to(max_length)
    if np.diff(short.starts).max(initial=0) < 2:
        cause = f"no sentence has from 2 to {max_length} words besides punctuation; add some, or raise max_length"
        raise DataError(cause, file=", ".join(batch.files))
    progress.note(
        f"learning from {len(short.starts) - 1:,} of {batch.n_sentences:,} sentences: "
        f"those of up to {max_length} words besides punctuation"
    )
    return short
