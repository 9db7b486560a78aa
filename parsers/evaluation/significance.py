"""Several systems set against each other: what choosing among them could reach, and whether they really differ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from arcwise.evaluation.annotation import Flags
from arcwise.evaluation.comparison import Comparison
from arcwise.evaluation.schemes import Scheme

METRICS = ("UAS", "LAS")
N_RESAMPLES = 2000
INTERVAL = (2.5, 97.5)  # percentiles


class Outcome:
    """The little that must be kept of a comparison. Sentences are the gold file's, and metrics those of METRICS."""

    def __init__(self, comparison: Comparison):
        gold, is_counted = comparison.gold, comparison.is_counted
        self.file = comparison.system.file
        # [metric, word] and [metric, sentence]
        self.is_right: Flags = np.stack([comparison.has_right_head, comparison.has_right_arc]) & is_counted
        self.n_right = np.add.reduceat(self.is_right, gold.starts[:-1], axis=1, dtype=np.int64)
        # [sentence]
        self.n_gold = np.add.reduceat(is_counted, gold.starts[:-1], dtype=np.int64)
        self.n_system = _count_system_words(comparison) if comparison.scheme is Scheme.UD else self.n_gold


def _count_system_words(comparison: Comparison) -> NDArray[np.int64]:
    """Per gold sentence. An unaligned word goes with the last aligned one before it."""
    gold, is_aligned = comparison.gold, comparison.is_aligned
    sentences = np.zeros(comparison.system.n_words, np.int64)
    sentences[comparison.partners[is_aligned]] = np.repeat(np.arange(gold.n_sentences), gold.lengths)[is_aligned]
    return np.bincount(np.maximum.accumulate(sentences), minlength=gold.n_sentences)


@dataclass(frozen=True)
class Difference:
    """The score of `file` less that of `baseline`, in points."""

    file: str
    baseline: str
    metric: str
    difference: float
    low: float  # the 95% bootstrap interval
    high: float
    wins: int  # words that only `file` has right
    losses: int
    mcnemar_p: float


def oracles(outcomes: Sequence[Outcome]) -> dict[str, dict[str, float]]:
    """The share of gold words right if the best system is chosen for each sentence (tree) or each word (arc)."""
    n_right = {
        "tree": np.max([outcome.n_right for outcome in outcomes], axis=0).sum(axis=1),
        "arc": np.any([outcome.is_right for outcome in outcomes], axis=0).sum(axis=1),
    }
    n_words = outcomes[0].n_gold.sum()
    return {level: dict(zip(METRICS, (100 * n / n_words).tolist(), strict=True)) for level, n in n_right.items()}


def differences(outcomes: Sequence[Outcome], seed: int) -> list[Difference]:
    """Each system against each earlier one."""
    counts = np.array([[*outcome.n_right, outcome.n_gold + outcome.n_system] for outcome in outcomes], np.float64)
    scores, resampled = _f1(counts.sum(axis=-1)), _f1(_resample(counts, seed))
    found = []
    for (i, baseline), (j, system) in combinations(enumerate(outcomes), 2):
        for m, metric in enumerate(METRICS):
            low, high = np.percentile(resampled[:, j, m] - resampled[:, i, m], INTERVAL).tolist()
            wins = int(np.count_nonzero(system.is_right[m] > baseline.is_right[m]))
            losses = int(np.count_nonzero(system.is_right[m] < baseline.is_right[m]))
            gain = float(scores[j, m] - scores[i, m])
            found.append(
                Difference(system.file, baseline.file, metric, gain, low, high, wins, losses, mcnemar(wins, losses))
            )
    return found


def _resample(counts: NDArray[np.float64], seed: int) -> NDArray[np.float64]:
    """Sums the last axis over sentences drawn with replacement, the same for all systems. Adds a first axis."""
    generator, n = np.random.default_rng(seed), counts.shape[-1]
    rows = counts.reshape(-1, n)  # whole numbers, so the sums are exact in any order
    sums = [rows @ np.bincount(generator.integers(n, size=n), minlength=n).astype(float) for _ in range(N_RESAMPLES)]
    return np.reshape(sums, (N_RESAMPLES, *counts.shape[:-1]))


def _f1(sums: NDArray[np.float64]) -> NDArray[np.float64]:
    """The last axis holds each metric's right words, then the gold and system words together."""
    scores: NDArray[np.float64] = 200 * sums[..., :-1] / np.maximum(sums[..., -1:], 1)
    return scores


def mcnemar(wins: int, losses: int) -> float:
    """The exact two-sided p-value: the chance that a fair coin splits as unevenly."""
    n, k = wins + losses, np.arange(1, min(wins, losses) + 1)
    log_binomials = np.append(0.0, np.log((n - k + 1) / k).cumsum())
    return min(1.0, 2 * float(np.exp(log_binomials - n * math.log(2)).sum()))
