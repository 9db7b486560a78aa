"""How induced grammars are judged: on short sentences without punctuation, by undirected arcs and by brackets."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from arcwise.errors import DataError
from arcwise.evaluation.annotation import ROOT, UNATTACHED, Annotation, Column, Flags
from arcwise.evaluation.punctuation import find_punctuation


class ShortSentences:
    """Cuts files down to the sentences that have 1 to `max_length` words besides the gold file's punctuation."""

    def __init__(self, gold: Annotation, max_length: int):
        is_word = ~find_punctuation(gold.upos, lambda: gold.forms)
        is_short = np.add.reduceat(is_word, gold.starts[:-1], dtype=np.int64) <= max_length
        self._is_kept = is_word & np.repeat(is_short, gold.lengths)
        if not self._is_kept.any():
            cause = f"no sentence has from 1 to {max_length} words besides punctuation; raise --max-length"
            raise DataError(cause, file=gold.file)

    def of(self, file: Annotation) -> Annotation:
        """A word whose head is removed gets its nearest remaining ancestor, or else becomes a root."""
        is_kept, n = self._is_kept, file.n_words
        n_before = np.append(0, is_kept.cumsum()).astype(np.int32)
        # UNATTACHED and ROOT are negative, so they index the two added cells, which lead to themselves.
        nearest = np.append(np.where(is_kept, np.arange(n), file.heads), [UNATTACHED, ROOT])
        for _ in range(int(file.lengths.max()).bit_length()):
            nearest = nearest[nearest]
        renumbered = np.append(np.where(is_kept, n_before[:-1], UNATTACHED), [UNATTACHED, ROOT])

        def cut(column: Column) -> Column:
            return Column(column.codes[is_kept], column.strings)

        return Annotation(
            file=file.file,
            starts=np.unique(n_before[file.starts]),
            heads=renumbered[nearest[file.heads[is_kept]]].astype(np.int32),
            is_well_attached=file.is_well_attached[is_kept],
            lines=file.lines[is_kept],
            multiword_tokens=file.multiword_tokens[:0],
            forms=cut(file.forms),
            lemmas=cut(file.lemmas),
            upos=cut(file.upos),
            xpos=cut(file.xpos),
            feats=cut(file.feats),
            labels=cut(file.labels),
            brackets=None if file.brackets is None else n_before[file.brackets],
        )


def adjacent_baselines(gold: Annotation) -> Iterator[Annotation]:
    """Unlabelled chains. Their subtrees are the left-branching and the right-branching bracketings."""
    unlabelled = Column(np.full(gold.n_words, len(gold.labels.strings), np.int32), [*gold.labels.strings, ""])
    for name, step, roots in (
        ("next-word/left-branching", 1, gold.starts[1:] - 1),
        ("previous-word/right-branching", -1, gold.starts[:-1]),
    ):
        heads = np.arange(gold.n_words, dtype=np.int32) + step
        heads[roots] = ROOT
        yield replace(gold, file=f"baseline:{name}", heads=heads, labels=unlabelled)


def has_undirected_arc(gold: Annotation, system: Annotation) -> Flags:
    """Per word: the system links it with its gold head, either way round."""
    is_reversed = (gold.heads >= 0) & (system.heads[gold.heads] == np.arange(gold.n_words))
    linked: Flags = (system.heads == gold.heads) | is_reversed
    return linked


def bracket_scores(gold: Annotation, system: Annotation) -> dict[str, float]:
    expected, found = _span_keys(gold), _span_keys(system)
    n_right = len(np.intersect1d(expected, found, assume_unique=True))
    return {
        "bracket_P": 100 * n_right / max(len(found), 1),
        "bracket_R": 100 * n_right / max(len(expected), 1),
        "bracket_F1": 200 * n_right / max(len(found) + len(expected), 1),
    }


def _span_keys(file: Annotation) -> NDArray[np.int64]:
    """A number for each distinct span, without single words and whole sentences."""
    spans = _subtree_spans(file) if file.brackets is None else file.brackets
    first, stop = spans[spans[:, 1] - spans[:, 0] > 1].T
    is_part = stop - first < file.lengths[file.sentence_of(first)]
    return np.unique((first.astype(np.int64) << 32 | stop)[is_part])


def _subtree_spans(file: Annotation) -> NDArray[np.int32]:
    """[word, 2]: from its first descendant to just after its last, by pointer doubling."""
    words = np.arange(file.n_words, dtype=np.int32)
    first, last, above = words.copy(), words.copy(), np.where(file.heads < 0, words, file.heads)
    for _ in range(int(file.lengths.max()).bit_length()):
        np.minimum.at(first, above, first.copy())
        np.maximum.at(last, above, last.copy())
        above = above[above]
    return np.stack([first, last + 1], axis=1)
