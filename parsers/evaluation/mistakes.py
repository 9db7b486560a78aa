"""What a system got wrong: the labels that it confuses, and its worst sentences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arcwise.drawing.sentence import Arc, Sentence
from arcwise.evaluation.annotation import ROOT, UNATTACHED, Annotation, Column
from arcwise.evaluation.comparison import Comparison
from arcwise.evaluation.factors import label_bins, tag_column


class Confusion(NamedTuple):
    n_words: int
    n_right_heads: int  # of `n_words`
    gold: str
    system: str


def confusions(comparison: Comparison, limit: int) -> list[Confusion]:
    """The most frequent pairs of a gold label and the wrong one given in its place."""
    gold, system = (label_bins(file, comparison.scheme) for file in (comparison.gold, comparison.system))
    words = np.flatnonzero(comparison.is_counted & comparison.is_aligned & ~comparison.has_right_label)
    n_labels = len(system.names)
    codes = gold.codes[words].astype(np.int64) * n_labels + system.codes[comparison.partners[words]]
    pairs, pair_of, counts = np.unique(codes, return_inverse=True, return_counts=True)
    attached = np.bincount(pair_of[comparison.has_right_head[words]], minlength=len(pairs))
    return [
        Confusion(int(counts[i]), int(attached[i]), gold.names[pairs[i] // n_labels], system.names[pairs[i] % n_labels])
        for i in np.argsort(-counts, kind="stable")[:limit]
    ]


def worst_sentences(comparisons: Sequence[Comparison], lengths: range, limit: int) -> list[int]:
    """The gold sentences of these lengths with most wrong arcs, over all systems."""
    gold = comparisons[0].gold
    errors = np.sum([c.is_counted & ~c.has_right_arc for c in comparisons], axis=0, dtype=np.int32)
    totals = np.add.reduceat(errors, gold.starts[:-1]) * (gold.lengths >= lengths.start) * (gold.lengths < lengths.stop)
    return [int(sentence) for sentence in np.argsort(-totals, kind="stable")[:limit] if totals[sentence]]


def contrast(comparison: Comparison, sentence: int) -> Sentence:
    """The gold sentence with the missed arcs marked, and the arcs that the system has instead.

    An unaligned word has no such arc, and a head that is not a word of the gold sentence shows as no head.
    """
    gold, system = comparison.gold, comparison.system
    words = slice(*gold.starts[sentence : sentence + 2].tolist())
    is_wrong = (comparison.is_counted[words] & ~comparison.has_right_arc[words]).tolist()
    partners = comparison.partners[words].tolist()
    places = {partner: dep for dep, partner in enumerate(partners) if partner >= 0} | {ROOT: ROOT}
    arcs = [
        Arc(ROOT if head == ROOT else head - words.start, dep, label, "missed" if is_wrong[dep] else "")
        for dep, (head, label) in enumerate(zip(gold.heads[words].tolist(), _strings(gold.labels, words), strict=True))
    ]
    instead = [
        Arc(places.get(int(system.heads[partner]), UNATTACHED), dep, _label(system, partner), "wrong")
        for dep, partner in enumerate(partners)
        if is_wrong[dep] and partner >= 0
    ]
    title = f"Sentence {sentence + 1}, line {gold.lines[words.start]}"
    return Sentence(title, _strings(gold.forms, words), _strings(tag_column(gold), words), arcs, instead)


def _label(file: Annotation, word: int) -> str:
    return file.labels.strings[int(file.labels.codes[word])]


def _strings(column: Column, words: slice) -> list[str]:
    return [column.strings[code] for code in column.codes[words]]
