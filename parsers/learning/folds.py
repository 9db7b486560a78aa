"""Cross-validation: what a model makes of the training data when it has not seen it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from arcwise.errors import DataError, UsageError
from arcwise.learning.epochs import Job
from arcwise.progress import SILENT
from arcwise.treebank import Batch, Field
from arcwise.treebank.trees import word_indices
from arcwise.workers import Threads, Workers

Result = TypeVar("Result")
Fold = NDArray[np.intp]  # sentences


def split_folds(batch: Batch, n_folds: int) -> list[Fold]:
    """Stretches of adjacent sentences, so that a fold's documents are as new to its model as later text will be.

    A sentence that repeats an earlier one's words joins that one's fold.
    """
    if n_folds < 2:
        raise UsageError("cross-validation needs at least 2 folds")
    forms, starts = batch.strings(Field.FORM)[0], batch.starts.tolist()
    numbers: dict[bytes, int] = {}
    distinct = np.array([numbers.setdefault(forms[a:b].tobytes(), len(numbers)) for a, b in pairwise(starts)])
    if len(numbers) < 2:
        raise DataError("cross-validation needs at least 2 different sentences", file=", ".join(batch.files))
    n_folds = min(n_folds, len(numbers))
    folds = distinct * n_folds // len(numbers)
    return [np.flatnonzero(folds == fold) for fold in range(n_folds)]


def job_without(job: Job, fold: Fold) -> Job:
    """A quiet job on one thread, for all the other sentences."""
    rest = np.setdiff1d(np.arange(job.trees.batch.n_sentences), fold)
    weights = None if job.weights is None else job.weights[rest]
    return replace(
        job, trees=job.trees.select(rest), weights=weights, checkpoint=None, dev=None, threads=1, progress=SILENT
    )


def run_fold(job: Job, function: Callable[[Job, Batch], Result], fold: Fold) -> Result:
    """Calls `function` with a job that leaves the fold out, and with the fold's words."""
    return function(job_without(job, fold), job.trees.batch.select(fold))


def map_folds(
    job: Job, folds: Sequence[Fold], function: Callable[[Job, Batch], Result], task: str, cluster: Workers | None = None
) -> list[Result]:
    """`run_fold` for each fold, in the job's threads or on `cluster`."""
    run = partial(run_fold, replace(job, dev=None, progress=SILENT), function)
    results = []
    job.progress.start(task, len(folds), "folds")
    for result in (cluster or Threads(job.threads)).map(run, folds):
        results.append(result)
        job.progress.advance(1)
    return results


def join_folds(
    batch: Batch, folds: Sequence[Fold], columns: Sequence[NDArray[np.int32]], names: Sequence[Sequence[str]] = ()
) -> tuple[NDArray[np.int32], list[str]]:
    """One column in the batch's order from a column for each fold. With `names`, the folds' codes are merged too."""
    merged = sorted({name for fold_names in names for name in fold_names})
    codes = {name: code for code, name in enumerate(merged)}
    if names:
        columns = [np.array([codes[name] for name in own])[column] for own, column in zip(names, columns, strict=True)]
    joined = np.empty(batch.n_words, np.int32)
    joined[word_indices(batch.starts, np.concatenate(folds))] = np.concatenate(columns)
    return joined, merged
