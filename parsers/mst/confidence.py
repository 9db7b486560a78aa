"""Calibrates a graph parser's confidence on sentences that it has not learned from."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from arcwise.learning import Epoch, Job
from arcwise.learning.folds import held_out
from arcwise.mst.calibration import Calibration, Odds
from arcwise.mst.parser import GraphParser
from arcwise.pipeline import Doc, Request
from arcwise.system.storage import Component
from arcwise.treebank import Parse, Strings, recoded

HELD_OUT_SHARE = 0.15
EARLY_FIT = "early fit"  # its name in a checkpoint


class Calibrator[G: GraphParser]:
    """Uses the dev data if there is some. Otherwise it holds some training sentences out of the first half of the
    epochs, calibrates on them, and then lets the parser learn them too. The weights go on growing after that, so the
    temperatures are raised by as much as the odds on other sentences grow.
    """

    def __init__(self, job: Job, n_epochs: int, load: Callable[[Component], G]) -> None:
        self.job, self.n_epochs = job, n_epochs
        self.turning_epoch = n_epochs // 2 + 1
        saved = job.recall(EARLY_FIT)
        self.early = load(saved) if saved else None
        n = job.trees.batch.n_sentences
        self.is_held_out = np.zeros(n, bool)
        if n_epochs > 1 and job.dev is None:
            self.is_held_out = held_out(job.trees.batch, HELD_OUT_SHARE)

    def without_held_out(self, order: NDArray[np.int32]) -> NDArray[np.int32]:
        return order[~self.is_held_out[order]]

    def lesson(self, epoch: Epoch, averaged: Callable[[], G]) -> NDArray[np.int32]:
        """The sentences to learn from in this epoch."""
        if epoch.number < self.turning_epoch:
            return self.without_held_out(epoch.order)
        if epoch.number == self.turning_epoch and self.is_held_out.any():
            self.early = _fit(averaged(), self.job.train.select(np.flatnonzero(self.is_held_out)))
            if self.job.checkpoint:
                self.job.checkpoint.attach(self.job.scope + EARLY_FIT, self.early.component())
        return epoch.order

    def calibrated(self, parser: G) -> G:
        if self.n_epochs and self.job.dev:
            return _fit(parser, self.job.dev)
        if self.early is None:
            return parser
        seen = np.flatnonzero(~self.is_held_out)
        sample = self.job.train.select(seen[:: len(seen) // 300 + 1])
        before, after = (_odds(model, sample)[1:] for model in (self.early, parser))
        heads, labels = (
            _warmed(calibration, before[i], after[i])
            for i, calibration in enumerate((self.early.head_calibration, self.early.label_calibration))
        )
        return _with(parser, heads, labels)


def _warmed(calibration: Calibration, before: NDArray[np.float32], after: NDArray[np.float32]) -> Calibration:
    growth = max(float(np.median(after)), 1) / max(float(np.median(before)), 1)
    return replace(calibration, temperature=round(calibration.temperature * growth, 3))


def _with[G: GraphParser](parser: G, heads: Calibration, labels: Calibration) -> G:
    return replace(parser, head_calibration=heads, label_calibration=labels)  # type: ignore[type-var]


def _odds(parser: GraphParser, doc: Doc) -> tuple[Parse, Odds, Odds]:
    return parser.parse_with_odds(parser.layout.extract(doc), Request(confidence=True))


def _fit[G: GraphParser](parser: G, doc: Doc) -> G:
    gold, (parse, head_odds, label_odds) = doc.trees, _odds(parser, doc)
    is_head_right = parse.heads == gold.heads
    is_label_right = recoded(Strings(parse.labels, parse.label_names), gold.label_names) == gold.labels
    heads, labels = (
        calibration.fitted(odds[known], head_odds[known], is_right[known])
        for calibration, odds, is_right, known in (
            (parser.head_calibration, head_odds, is_head_right, gold.heads >= 0),
            (parser.label_calibration, label_odds, is_label_right, gold.labels >= 0),
        )
    )
    return _with(parser, heads, labels)
