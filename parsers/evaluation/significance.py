"""Several systems set against each other: what choosing among them could reach, and whether they really differ."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arcwise.evaluation.annotation import Flags
from arcwise.evaluation.comparison import Comparison
from arcwise.evaluation.schemes import Scheme

METRICS = ("UAS", "LAS")
TESTS = ("mcnemar_p", "p")
N_RESAMPLES = 2000
MOST_UNITS = 10_000  # of resampling; more sentences are dealt into this many piles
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

    def as_dict(self) -> dict[str, Any]:
        def shown(name: str, value: Any) -> Any:
            return (
                value if not isinstance(value, float) else float(f"{value:.3g}") if name in TESTS else round(value, 2)
            )

        return {name: shown(name, value) for name, value in asdict(self).items()}


@dataclass(frozen=True)
class DifferenceOfRuns(Difference):
    wins: int  # words that only `file` has right
    losses: int
    mcnemar_p: float


@dataclass(frozen=True)
class DifferenceOfMeans(Difference):
    """Over several seeds, whose variation the interval covers too."""

    p: float  # two-sided, from the same draws as the interval


def oracles(outcomes: Sequence[Outcome]) -> dict[str, dict[str, float]]:
    """The share of gold words right if the best system is chosen for each sentence (tree) or each word (arc)."""
    n_right = {
        "tree": np.max([outcome.n_right for outcome in outcomes], axis=0).sum(axis=1),
        "arc": np.any([outcome.is_right for outcome in outcomes], axis=0).sum(axis=1),
    }
    n_words = outcomes[0].n_gold.sum()
    return {level: dict(zip(METRICS, (100 * n / n_words).tolist(), strict=True)) for level, n in n_right.items()}


def differences(systems: Sequence[Sequence[Outcome]], seed: int) -> list[Difference]:
    """Each system against each earlier one. All have equally many runs, each from a seed of its own."""
    generator, n_runs = np.random.default_rng(seed), len(systems[0])
    counts = np.array([[[*run.n_right, run.n_gold + run.n_system] for run in runs] for runs in systems], np.float64)
    scores = _f1(counts.sum(axis=-1))  # [system, run, metric]
    drawn = _f1(_resample(counts.sum(axis=1), generator))
    if n_runs > 1:  # Behrens and Fisher's interval, since resampling a few seeds would understate their spread
        errors = scores.std(axis=1, ddof=1) / math.sqrt(n_runs)
        drawn += generator.standard_t(n_runs - 1, (N_RESAMPLES, len(systems), 1)) * errors
    found: list[Difference] = []
    for (i, (baseline, *_)), (j, (system, *_)) in combinations(enumerate(systems), 2):
        for m, metric in enumerate(METRICS):
            gains, gain = drawn[:, j, m] - drawn[:, i, m], float((scores[j, :, m] - scores[i, :, m]).mean())
            low, high = np.percentile(gains, INTERVAL).tolist()
            common = system.file, baseline.file, metric, gain, low, high
            if n_runs > 1:
                n_beyond = int(min((gains <= 0).sum(), (gains >= 0).sum()))
                found.append(DifferenceOfMeans(*common, min(1.0, 2 * (n_beyond + 1) / (N_RESAMPLES + 1))))
            else:
                wins = int(np.count_nonzero(system.is_right[m] > baseline.is_right[m]))
                losses = int(np.count_nonzero(system.is_right[m] < baseline.is_right[m]))
                found.append(DifferenceOfRuns(*common, wins, losses, mcnemar(wins, losses)))
    return found


def _resample(counts: NDArray[np.float64], generator: np.random.Generator) -> NDArray[np.float64]:
    """Sums the last axis over sentences drawn with replacement, the same for all systems. Adds a first axis."""
    rows, n = counts.reshape(-1, counts.shape[-1]), min(counts.shape[-1], MOST_UNITS)
    rows = np.array([np.bincount(np.arange(len(row)) % n, row) for row in rows])
    # These are whole numbers, so the sums are exact in any order.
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
