"""Cross-validation: what a model makes of the training data when it has not seen it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from arcwise.errors import DataError, UsageError
from arcwise.learning.job import Job
from arcwise.pipeline import AFRESH, Doc, Stage, run
from arcwise.progress import SILENT
from arcwise.system.helpers import Helpers
from arcwise.system.storage import Component
from arcwise.treebank import Batch, Field, Parse, Strings, word_indices

MOST_HELD_OUT_WORDS = 10_000
N_STRETCHES = 8

type Fold = NDArray[np.intp]  # sentences
type Predictions = dict[Field, Strings]  # the codes of HEAD are the heads
type Learn = Callable[[Job], Stage]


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


def without_fold(job: Job, fold: Fold) -> Job:
    """To learn from all the other sentences, quietly and on one thread."""
    rest = job.select(np.setdiff1d(np.arange(job.train.batch.n_sentences), fold))
    return replace(rest, checkpoint=None, dev=None, threads=1, progress=SILENT, cluster=None, dev_scores={})


def predict_fold(job: Job, learn: Learn, fold: Fold) -> Predictions:
    stage = learn(without_fold(job, fold))
    doc = run([stage], job.train.select(fold), AFRESH)
    return of_parse(doc.parse) if doc.parse and Field.HEAD in stage.writes else dict(doc.tags)


def cross_predict(job: Job, learn: Learn, n_folds: int, task: str, meanwhile: Callable[[], None] = lambda: None) -> Doc:
    """The training data with each fold's predictions. Folds run in threads or on the job's cluster.

    The caller's thread does `meanwhile` before it joins in.
    """
    folds = split_folds(job.train.batch, n_folds)
    phases = [f"fold {number}" for number in range(len(folds))]
    done = {phase: _recalled(saved) for phase in phases if (saved := job.recall(phase))}
    left = {phase: fold for phase, fold in zip(phases, folds, strict=True) if phase not in done}
    predict = partial(predict_fold, Job(job.train, seed=job.seed, weights=job.weights, prior=job.prior), learn)
    with Helpers(job.threads) as helpers:
        tasks = [partial(predict, fold) for fold in left.values()]
        results = job.cluster.map(predict, left.values()) if job.cluster else helpers.start(tasks)
        meanwhile()
        job.progress.start(task, len(left), "folds")
        for phase, predictions in zip(left, results, strict=True):
            done[phase] = predictions
            job.progress.advance(1)
            if job.checkpoint:
                job.checkpoint.keep(job.scope + phase, _stored(predictions))
    return join_folds(job.train, folds, [done[phase] for phase in phases])


def of_parse(parse: Parse) -> Predictions:
    return {Field.HEAD: Strings(parse.heads, []), Field.DEPREL: Strings(parse.labels, parse.label_names)}


def join_folds(doc: Doc, folds: Sequence[Fold], predictions: Sequence[Predictions]) -> Doc:
    """`doc` with the columns that every fold has."""
    order = word_indices(doc.batch.starts, np.concatenate(folds)).argsort()
    columns = {}
    for field in (field for field in predictions[0] if all(field in own for own in predictions)):
        parts = [own[field] for own in predictions]
        merged = {name: code for code, name in enumerate(sorted({name for part in parts for name in part.names}))}
        codes = [np.array([merged[name] for name in names], np.int32)[own] if names else own for own, names in parts]
        columns[field] = Strings(np.concatenate(codes)[order], list(merged))
    if Field.HEAD not in columns:
        return replace(doc, tags=columns)
    heads, labels = columns.pop(Field.HEAD), columns.pop(Field.DEPREL)
    return replace(doc, tags={**doc.tags, **columns}, parse=Parse(heads.codes, labels.codes, list(labels.names)))


def _stored(predictions: Predictions) -> Component:
    names = {field.name: list(column.names) for field, column in predictions.items()}
    return Component("fold", names, {field.name: column.codes for field, column in predictions.items()})


def _recalled(saved: Component) -> Predictions:
    return {Field[name]: Strings(codes, saved.meta[name]) for name, codes in saved.arrays.items()}


def held_out(batch: Batch, share: float) -> NDArray[np.bool_]:
    """A share of the sentences, in stretches, so that few documents are on both sides; none if they are too few."""
    n, share = batch.n_sentences, min(share, MOST_HELD_OUT_WORDS / batch.n_words)
    return in_stretches(n, share) & (n > 10 * N_STRETCHES)


def in_stretches(n_sentences: int, share: float) -> NDArray[np.bool_]:
    """A larger share includes a smaller one."""
    return np.arange(n_sentences) * N_STRETCHES / n_sentences % 1 > 1 - share
