"""Calibrates a graph parser's confidence on sentences that it has not learned from."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from arcwise._core.words import Words
from arcwise.learning.epochs import Epoch, Job
from arcwise.mst.calibration import Calibration
from arcwise.mst.parser import MstParser, load
from arcwise.parser import Request
from arcwise.treebank import Trees

HELD_OUT_SHARE, MOST_HELD_OUT_WORDS = 0.15, 10_000
EARLY_FIT = "early fit"  # its name in a checkpoint
N_STRETCHES = 8  # of adjacent sentences, so that few documents are on both sides


class Calibrator:
    """Uses the dev data if there is some. Otherwise it holds some training sentences out of the first half of the
    epochs, calibrates on them, and then lets the parser learn them too. The weights go on growing after that, so the
    temperatures are raised by as much as the odds on other sentences grow.
    """

    def __init__(self, job: Job, n_epochs: int) -> None:
        self.job, self.n_epochs = job, n_epochs
        self.turning_epoch = n_epochs // 2 + 1
        saved = job.checkpoint.state(EARLY_FIT) if job.checkpoint else None
        self.early = load(saved) if saved else None
        n = job.trees.batch.n_sentences
        self.is_held_out = np.zeros(n, bool)
        if n_epochs > 1 and job.dev is None:
            share = min(HELD_OUT_SHARE, MOST_HELD_OUT_WORDS / job.trees.batch.n_words)
            self.is_held_out = (np.arange(n) * N_STRETCHES / n % 1 > 1 - share) & (n > 10 * N_STRETCHES)

    def without_held_out(self, order: NDArray[np.int32]) -> NDArray[np.int32]:
        return order[~self.is_held_out[order]]

    def lesson(self, epoch: Epoch, averaged: Callable[[], MstParser]) -> NDArray[np.int32]:
        """The sentences to learn from in this epoch."""
        if epoch.number < self.turning_epoch:
            return self.without_held_out(epoch.order)
        if epoch.number == self.turning_epoch and self.is_held_out.any():
            parser, held_out = averaged(), np.flatnonzero(self.is_held_out)
            self.early = _fit(parser, self.job.words(parser.lexicon).select(held_out), self.job.trees.select(held_out))
            if self.job.checkpoint:
                self.job.checkpoint.attach(EARLY_FIT, self.early.component())
        return epoch.order

    def calibrated(self, parser: MstParser) -> MstParser:
        if self.n_epochs and self.job.dev:
            return _fit(parser, self.job.dev_words(parser.lexicon), self.job.dev)
        if self.early is None:
            return parser
        seen = np.flatnonzero(~self.is_held_out)
        words = self.job.words(parser.lexicon).select(seen[:: len(seen) // 300 + 1])
        before, after = (model.parse_with_odds(words, Request(confidence=True))[1:] for model in (self.early, parser))
        heads, labels = (
            _warmed(calibration, before[i], after[i])
            for i, calibration in enumerate((self.early.head_calibration, self.early.label_calibration))
        )
        return replace(parser, head_calibration=heads, label_calibration=labels)


def _warmed(calibration: Calibration, before: NDArray[np.float32], after: NDArray[np.float32]) -> Calibration:
    growth = max(float(np.median(after)), 1) / max(float(np.median(before)), 1)
    return replace(calibration, temperature=round(calibration.temperature * growth, 3))


def _fit(parser: MstParser, words: Words, gold: Trees) -> MstParser:
    parse, head_odds, label_odds = parser.parse_with_odds(words, Request(confidence=True))
    is_head_right = parse.heads == gold.heads
    codes = {name: code for code, name in enumerate(gold.label_names)}
    is_label_right = np.array([codes.get(name, -2) for name in parse.label_names])[parse.labels] == gold.labels
    heads, labels = (
        calibration.fitted(odds[known], head_odds[known], is_right[known])
        for calibration, odds, is_right, known in (
            (parser.head_calibration, head_odds, is_head_right, gold.heads >= 0),
            (parser.label_calibration, label_odds, is_label_right, gold.labels >= 0),
        )
    )
    return replace(parser, head_calibration=heads, label_calibration=labels)
