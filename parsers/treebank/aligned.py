"""Reads several annotations of the same sentences in step."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from arcwise._core.compare.same_words import first_difference
from arcwise._core.text.batch import Batch, Field
from arcwise.errors import DataError
from arcwise.treebank.blocks import check_one_pipe, source_name
from arcwise.treebank.columns import TreeChoice
from arcwise.treebank.reader import DEFAULT_OPTIONS, ReadOptions, Sources, listed, read_batches

REMEDY = "the files must have the same sentences and words, in the same order"


class _Member:
    """Hands out a stream's sentences, and remembers what a message about it may need."""

    def __init__(self, sources: Sources, options: ReadOptions) -> None:
        self.sources = listed(sources)
        self.latest = Batch()  # the last batch read that had sentences
        self.skipped: DataError | None = None  # the latest skipped sentence
        self._n_taken = 0  # of `latest`
        self._options = options
        self.batches = self._read()

    def _read(self) -> Iterator[Batch]:
        for batch in read_batches(self.sources, self._options):
            if batch.problems:
                self.skipped = batch.problems[-1]
            if batch.n_sentences:
                self.latest, self._n_taken = batch, 0
            yield batch

    def take(self, n_wanted: int) -> Batch:
        """The next sentences; fewer than wanted only at the end."""
        parts = []
        while n_wanted:
            if n := min(n_wanted, self.latest.n_sentences - self._n_taken):
                parts.append(self.latest.select(np.arange(self._n_taken, self._n_taken + n)))
                self._n_taken, n_wanted = self._n_taken + n, n_wanted - n
            elif next(self.batches, None) is None:
                break
        return Batch.concatenate(parts)

    def ending(self) -> str:
        return _ending(self.latest, [source_name(source) for source in self.sources])


def read_aligned(
    members: Sequence[Sources], options: ReadOptions = DEFAULT_OPTIONS, first_tree: TreeChoice = "parse"
) -> Iterator[tuple[Batch, ...]]:
    """One batch for each member, all with the same sentences and forms; the first difference is a DataError.

    The first member's batches are the reader's own, so they may have comments, skipped sentences or no sentence at
    all. The others' have only sentences. Under `skip_invalid`, a sentence must be skipped in every member or in none.
    The others are parses.
    """
    streams = [_Member(own, replace(options, tree="parse" if i else first_tree)) for i, own in enumerate(members)]
    check_one_pipe(source for stream in streams for source in stream.sources)
    first, *others = streams
    for batch in first.batches:
        yield _matched(first, batch, others, batch.n_sentences)
    _matched(first, Batch(), others, 1)


def check_aligned(first: Batch, other: Batch) -> None:
    """Refuses two whole treebanks at their first difference in sentences, lengths or forms."""
    if difference := first_difference(first, other):
        shorter = min(first, other, key=lambda batch: batch.n_sentences)
        skipped = [*first.problems, *other.problems]
        raise _misalignment(first, other, *difference, _ending(shorter, shorter.files), next(iter(skipped), None))


def _matched(first: _Member, batch: Batch, others: Sequence[_Member], n_sentences: int) -> tuple[Batch, ...]:
    batches = [other.take(n_sentences) for other in others]
    differences = [(place, i) for i, taken in enumerate(batches) if (place := first_difference(batch, taken))]
    if differences:
        place, i = min(differences)
        shorter = first if batch.n_sentences < batches[i].n_sentences else others[i]
        raise _misalignment(batch, batches[i], *place, shorter.ending(), others[i].skipped or first.skipped)
    return batch, *batches


def _ending(last: Batch, files: Sequence[str]) -> str:
    if not last.n_sentences:
        return f"{', '.join(files) or 'the other input'} has no sentences"
    end = last.error("", last.n_sentences - 1, int(last.n_words - last.starts[-2]) - 1)
    return f"{end.file} has no words after line {end.line}"


def _misalignment(
    first: Batch, other: Batch, sentence: int, word: int, ending: str, skipped: DataError | None
) -> DataError:
    """`ending` says where the one with fewer sentences ends."""
    remedy = REMEDY
    if skipped:
        remedy += f". A sentence can be skipped only if it is invalid in every file, so see to {skipped}"
    if sentence in (first.n_sentences, other.n_sentences):
        longer = other if sentence == first.n_sentences else first
        return longer.error(f"a sentence starts here, but {ending}; {remedy}", sentence)

    def describe(batch: Batch) -> tuple[str, int]:
        rows = batch.fields(sentence)
        if word == len(rows):
            return f"the sentence ends after word {word}", word - 1
        return f"word {word + 1} is {rows[word][Field.FORM][:60]!r}", word

    (expected, first_word), (found, other_word) = describe(first), describe(other)
    there = first.error("", sentence, first_word)
    return other.error(f"{found}, but in {there.file}, line {there.line}, {expected}; {remedy}", sentence, other_word)
