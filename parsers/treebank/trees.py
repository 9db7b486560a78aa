"""Gold trees, checked for training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from arcwise._core.text.batch import BAD_HEAD, NO_HEAD, Batch, Field
from arcwise._core.text.writer import Strings
from arcwise.errors import DataError
from arcwise.progress import SILENT, Progress
from arcwise.treebank.blocks import source_name
from arcwise.treebank.formats import guess_format
from arcwise.treebank.reader import DEFAULT_OPTIONS, ReadOptions, Sources, listed, read_batches

NO_LABEL = -1


def recoded(column: Strings, names: Sequence[str]) -> NDArray[np.int32]:
    """The column's codes in another list of names; -1 for what that lacks."""
    places = {name: code for code, name in enumerate(names)}
    return np.array([*(places.get(name, -1) for name in column.names), -1], np.int32)[column.codes]


@dataclass(frozen=True, eq=False)
class Trees:
    batch: Batch
    heads: NDArray[np.int32]  # [n_words], from 1 within each sentence; 0 is the root, NO_HEAD only in partial trees
    labels: NDArray[np.int32]  # [n_words], into `label_names`; NO_LABEL only in partial trees
    label_names: list[str]  # sorted

    @staticmethod
    def from_columns(batch: Batch) -> Trees:
        """Of text that is known to hold trees."""
        return Trees(batch, batch.heads(), *_labels(batch))

    def select(self, indices: Sequence[int] | NDArray[np.integer]) -> Trees:
        """These sentences, in this order, with the same label codes."""
        words = word_indices(self.batch.starts, indices)
        return Trees(self.batch.select(indices), self.heads[words], self.labels[words], self.label_names)

    def with_label_names(self, names: list[str]) -> Trees:
        """The same trees, coded by a list that has all their labels."""
        return Trees(self.batch, self.heads, recoded(Strings(self.labels, self.label_names), names), names)

    @staticmethod
    def concatenate(parts: Sequence[Trees]) -> Trees:
        names = sorted({name for part in parts for name in part.label_names})
        heads = np.concatenate([part.heads for part in parts])
        labels = np.concatenate([part.with_label_names(names).labels for part in parts])
        return Trees(Batch.concatenate(part.batch for part in parts), heads, labels, names)


def word_indices(starts: NDArray[np.int32], sentences: Sequence[int] | NDArray[np.integer]) -> NDArray[np.intp]:
    """The words of these sentences, in their order."""
    sentences = np.asarray(sentences, np.intp)
    lengths = np.diff(starts)[sentences]
    words: NDArray[np.intp] = np.arange(lengths.sum()) + np.repeat(
        starts[sentences] - lengths.cumsum() + lengths, lengths
    )
    return words


def error_at(batch: Batch, word: int, cause: str) -> DataError:
    """At a word that is counted through the whole batch."""
    sentence = int(batch.starts.searchsorted(word, "right")) - 1
    return batch.error(cause, sentence, word - int(batch.starts[sentence]))


def read_trees(
    sources: Sources,
    options: ReadOptions = DEFAULT_OPTIONS,
    progress: Progress = SILENT,
    *,
    partial: bool = False,
    root_label: str | None = None,
) -> Trees:
    """Refuses a sentence that is no labelled tree, or leaves it out with a warning under `skip_invalid`.

    A tree may have several roots. If `partial`, any head or label may be `_`, and data in the MST format
    that has no labels at all gets `_` as its one label. A root without a label gets any `root_label`.
    """
    sources = listed(sources)
    parts = read_batches(sources, replace(options, tree="gold"))
    batch = Batch.concatenate(_sound_trees(part, options, progress, partial, root_label) for part in parts)
    files = ", ".join(map(source_name, sources))
    if batch.n_sentences == 0:
        raise DataError("no sentences with trees; training needs a treebank with HEAD and DEPREL", file=files)
    heads = batch.heads()
    if not (heads > 0).any():
        raise DataError("no arcs between words (no HEAD is above 0); training needs annotated trees", file=files)
    labels, label_names = _labels(batch, root_label)
    if not label_names and (options.format or guess_format(sources[0])) == "mst":
        return Trees(batch, heads, np.zeros_like(labels), ["_"])
    return Trees(batch, heads, labels, label_names)


def checked_trees(batch: Batch, job: str) -> Trees:
    """The trees of one batch. The first sentence that is no labelled tree is refused in the name of `job`."""
    for _, error in find_faults(batch, partial=False, job=job):
        raise error
    return Trees(batch, batch.heads(), *_labels(batch))


def _labels(batch: Batch, root_label: str | None = None) -> tuple[NDArray[np.int32], list[str]]:
    codes, names = batch.strings(Field.DEPREL)
    if (
        root_label
        and "_" in names
        and (is_bare := (codes == names.index("_")) & (batch.heads(strict=False) == 0)).any()
    ):
        codes, names = np.where(is_bare, len(names), codes), [*names, root_label]
    label_names = sorted(set(names) - {"_"})
    ranks = {name: rank for rank, name in enumerate(label_names)}
    return np.array([ranks.get(name, NO_LABEL) for name in names], np.int32)[codes], label_names


def _sound_trees(
    batch: Batch, options: ReadOptions, progress: Progress, partial: bool, root_label: str | None
) -> Batch:
    faults = {}
    for sentence, error in find_faults(batch, partial, root_label=root_label):
        if not options.skip_invalid:
            raise error
        faults[sentence] = error
    for error in sorted([*batch.problems, *faults.values()], key=lambda error: error.line or 0):
        progress.warn(f"skipped {error}")
    if not faults and not batch.problems:
        return batch
    return batch.select([sentence for sentence in range(batch.n_sentences) if sentence not in faults])


def find_faults(
    batch: Batch, partial: bool, job: str = "training", root_label: str | None = None
) -> Iterator[tuple[int, DataError]]:
    """The first fault of each sentence that has one."""
    starts, heads, (labels, _) = batch.starts, batch.heads(strict=False), _labels(batch, root_label)
    is_faulty = (heads == BAD_HEAD) | is_on_cycle(heads, starts)
    if not partial:
        is_faulty |= (heads == NO_HEAD) | (labels == NO_LABEL)
    words = np.flatnonzero(is_faulty)
    sentences = np.searchsorted(starts, words, side="right") - 1
    is_first = np.diff(sentences, prepend=-1) > 0
    for sentence, index in zip(sentences[is_first].tolist(), words[is_first].tolist(), strict=True):
        word = index - int(starts[sentence])
        if heads[index] == BAD_HEAD:
            yield sentence, batch.head_error(sentence, word)
        elif not partial and (heads[index] == NO_HEAD or labels[index] == NO_LABEL):
            column = "HEAD" if heads[index] == NO_HEAD else "DEPREL"
            cause = f"word {word + 1} has no {column}; {job} needs a head and a label for every word"
            if job == "training":
                cause += "; `mst train` learns from partial trees" + ", and root_label labels roots" * int(
                    heads[index] == 0
                )
            yield sentence, batch.error(cause, sentence, word)
        else:
            yield sentence, batch.error(_describe_cycle(heads[starts[sentence] :], word + 1), sentence, word)


def is_on_cycle(heads: NDArray[np.int32], starts: NDArray[np.int32]) -> NDArray[np.bool_]:
    """Pointer doubling: after as many steps as a sentence has words, only the root and cycles are reached."""
    root, lengths = len(heads), np.diff(starts)
    ancestors = np.concatenate([np.where(heads > 0, np.repeat(starts[:-1], lengths) + heads - 1, root), [root]])
    for _ in range(int(lengths.max(initial=0)).bit_length()):
        ancestors = ancestors[ancestors]
    is_reached = np.zeros(root + 1, bool)
    is_reached[ancestors] = True
    return is_reached[:root]


def _describe_cycle(heads: NDArray[np.int32], first: int) -> str:
    cycle = [first]
    while heads[cycle[-1] - 1] != first:
        cycle.append(int(heads[cycle[-1] - 1]))
    if len(cycle) == 1:
        return f"word {first} is its own head, which forms a cycle; a root needs HEAD 0"
    ids = [str(word) for word in sorted(cycle)]
    if len(ids) > 10:
        ids[8:] = [f"{len(ids) - 8} others"]
    return f"words {', '.join(ids[:-1])} and {ids[-1]} form a cycle; correct the HEAD of one of them"
