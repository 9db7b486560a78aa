"""Which parsed sentences to trust, and which to give to a person."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from arcwise._core.compare.ballot import head_probabilities
from arcwise.drawing.sentence import DOUBTFUL, PROBABILITY
from arcwise.errors import UsageError
from arcwise.progress import SILENT, Progress
from arcwise.system.files import FilePath
from arcwise.treebank import (
    Batch,
    ColumnNames,
    Field,
    Parse,
    ReadOptions,
    Source,
    Strings,
    as_conllu,
    open_treebank,
    recoded,
    render,
)
from arcwise.treebank.aligned import read_aligned
from arcwise.treebank.trees import checked_trees, error_at

type Certainty = NDArray[np.float64]  # from 0 to 1, for each sentence

THRESHOLDS = {"agreement": 1.0, "confidence": 0.95, "all": 0.0}


def sentence_means(batch: Batch, values: NDArray[np.bool_] | NDArray[np.floating]) -> Certainty:
    means: Certainty = np.add.reduceat(values, batch.starts[:-1], dtype=np.float64) / np.diff(batch.starts)
    return means.round(9)  # so that a mean of exactly the threshold passes it


def agreement(batch: Batch, parses: Sequence[Parse]) -> Certainty:
    """The share of each sentence's words that have the same head and label in all the parses."""
    first, *others = parses
    agrees = np.ones(batch.n_words, bool)
    for other in others:
        labels = recoded(Strings(other.labels, other.label_names), first.label_names)
        agrees &= (other.heads == first.heads) & (labels == first.labels)
    return sentence_means(batch, agrees)


def threshold_for(criterion: str, threshold: float | None) -> float:
    if criterion not in THRESHOLDS:
        raise UsageError(f"unknown way to select {criterion!r}; choose from {', '.join(THRESHOLDS)}")
    if threshold is None:
        return THRESHOLDS[criterion]
    if criterion == "all":
        raise UsageError("--threshold needs --select agreement or --select confidence")
    if not 0 <= threshold <= 1:
        raise UsageError("--threshold takes a number from 0 to 1")
    return threshold


def select(
    files: Sequence[Source],
    output: FilePath | None = None,
    *,
    threshold: float | None = None,
    least_certain: int | None = None,
    encoding: str = "utf-8",
    columns: ColumnNames | None = None,
    progress: Progress = SILENT,
) -> None:
    """Writes the first file's sentences that reach the threshold or, least certain first, `least_certain` of them.

    The latter are for a person to correct, so their disputed words are marked.
    """
    criterion = "agreement" if len(files) > 1 else "confidence"
    if least_certain is not None and threshold is not None:
        raise UsageError("give either --threshold or --least-certain")
    least = threshold_for(criterion, threshold)
    n_read = n_kept = 0

    def judged() -> Iterator[tuple[Sequence[Batch], Certainty]]:
        nonlocal n_read
        for batches in read_aligned(files, ReadOptions(encoding, columns=columns)):
            batch = batches[0]
            if batch.n_sentences:
                n_read += batch.n_sentences
                trees = [checked_trees(member, "selection") for member in batches]
                parses = [Parse(tree.heads, tree.labels, tree.label_names) for tree in trees]
                yield batches, agreement(batch, parses) if criterion == "agreement" else _stated_confidence(batch)

    with open_treebank(output, files, encoding, progress) as out:
        if least_certain is None:
            for (batch, *_), certainty in judged():
                kept = np.flatnonzero(certainty >= least)
                n_kept += len(kept)
                out.write(as_conllu(batch, batch.select(kept).text))
        else:
            (batch, *others), certainty = _least_certain(judged(), least_certain, len(files))
            n_kept, comments = batch.n_sentences, [f"# certainty = {value:.3f}\n" for value in certainty]
            out.write(as_conllu(batch, render(batch, {Field.MISC: _with_disputes(batch, others)}, comments=comments)))
        out.output.had_input = n_read > 0
    progress.note(f"kept {n_kept:,} of {n_read:,} sentences")


def _least_certain(
    judged: Iterable[tuple[Sequence[Batch], Certainty]], n: int, n_files: int
) -> tuple[list[Batch], Certainty]:
    """As each file has them. Of equally uncertain sentences, the earlier."""
    worst, certainty = [Batch()] * n_files, np.zeros(0)
    for batches, values in judged:
        certainty = np.concatenate([certainty, values])
        order = certainty.argsort(kind="stable")[:n]
        worst = [Batch.concatenate(pair).select(order) for pair in zip(worst, batches, strict=True)]
        certainty = certainty[order]
    return worst, certainty


def _with_disputes(batch: Batch, others: Sequence[Batch]) -> Strings:
    """MISC, where `Disputed` has the other parses' HEAD:DEPREL or, without other parses, marks a doubtful arc."""
    cells = []
    for sentence in range(batch.n_sentences):
        for row, *rivals in zip(*(own.fields(sentence) for own in (batch, *others)), strict=True):
            own_arc, *arcs = (f"{own[Field.HEAD]}:{own[Field.DEPREL]}" for own in (row, *rivals))
            dispute = ",".join(dict.fromkeys(arc.replace("|", "/") for arc in arcs if arc != own_arc))
            if not others and min(map(float, PROBABILITY.findall(row[Field.MISC])), default=1) < DOUBTFUL:
                dispute = "Yes"
            kept = [part for part in row[Field.MISC].split("|") if part != "_" and not part.startswith("Disputed=")]
            cells.append("|".join([*kept, *[f"Disputed={dispute}"] * bool(dispute)]) or "_")
    return Strings(np.arange(len(cells), dtype=np.int32), cells)


def _stated_confidence(batch: Batch) -> Certainty:
    values = head_probabilities(batch)
    is_sound = (values >= 0) & (values <= 1)
    if batch.text.count(b"HeadProb=") < batch.n_words:  # a missing one reads as 1
        codes, cells = batch.strings(Field.MISC)
        is_sound &= np.array(["HeadProb=" in cell for cell in cells])[codes]
    if not is_sound.all():
        cause = "this word has no HeadProb from 0 to 1; parse with --confidence, or give two parses to compare"
        raise error_at(batch, int(is_sound.argmin()), cause)
    return sentence_means(batch, values)
