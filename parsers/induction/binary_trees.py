"""Sums and maxima over the binary bracketings of many sentences of one length n, in O(n³) time each.

Scores are [span, sentence]. Spans are listed by width, from 0 to n, and within a width by their start.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

type Table = NDArray[np.float64]


def _by_width(scores: Table, n: int) -> list[Table]:
    return np.split(scores, np.arange(n + 1, 1, -1).cumsum())


def _splits(inside: list[Table], width: int) -> Table:
    """[the left part's width - 1, start, sentence]"""
    n_starts = len(inside[width])
    return np.stack([inside[left][:n_starts] + inside[width - left][left:] for left in range(1, width)])


def _inside(scores: Table, n: int, total: Callable[[Table], Table]) -> list[Table]:
    inside = _by_width(scores.copy(), n)
    for width in range(2, n + 1):
        inside[width] += total(_splits(inside, width))
    return inside


def expect_spans(scores: Table, n: int) -> tuple[Table, Table]:
    """Each sentence's log partition function, and each span's probability of being a constituent."""
    inside, own = _inside(scores, n, np.logaddexp.reduce), _by_width(scores, n)
    expected = np.zeros_like(scores)
    shares = _by_width(expected, n)
    shares[n][:] = 1
    for width in range(n, 1, -1):
        parts = shares[width] * np.exp(_splits(inside, width) + own[width] - inside[width])
        for left, part in enumerate(parts, 1):
            shares[left][: len(part)] += part
            shares[width - left][left:] += part
    return inside[n][0], expected


def best_splits(scores: Table, n: int) -> dict[int, NDArray[np.intp]]:
    """For each width from 2, [start, sentence]: the width of the left part in the span's best bracketing."""
    inside = _inside(scores, n, lambda splits: splits.max(axis=0))
    return {width: _splits(inside, width).argmax(axis=0) + 1 for width in range(2, n + 1)}


def random_split_chances(n: int) -> Table:
    """Each span's probability if the sentence, and then each part, is split at a point chosen uniformly."""
    chances = [np.zeros(n + 1)]
    for width in range(1, n):
        # The span's inner boundaries must come after its outer ones, of which it has one at the sentence's edge.
        chances.append(np.full(n + 1 - width, 2 / (width * (width + 1))))
        chances[-1][[0, -1]] = 1 / width
    return np.concatenate([*chances, [1.0]])
