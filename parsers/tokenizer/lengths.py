"""How much the length of a sentence should count beside the odds of its end."""

import numpy as np
from numpy.typing import NDArray

from arcwise._core.prose.sentences import choose_ends
from arcwise.tokenizer.tokenizer import LONGEST_SENTENCE

BOUNDS = (1, 2, 3, 4, 6, 9, 14, 22, 30, 39, 60)  # the last length of each class
SHARES = (0, 0.3, 0.6, 0.9)
THRESHOLDS = np.arange(-10, 5) / 5
STRAYING = 0.002  # in F1, the price of each unit away from plain odds; small data gives no reason to stray


def fit_lengths(
    odds: NDArray[np.float32], paragraphs: NDArray[np.int32], is_end: NDArray[np.bool_], longest: int
) -> NDArray[np.float32]:
    """The table for `choose_ends` that finds the most whole sentences, by F1.

    It is a share of how much likelier a length is than ends at random would make it, less a threshold.
    """
    gold = np.flatnonzero(is_end)
    lengths, rate = np.diff(gold, prepend=-1), len(gold) / len(odds)
    classes = np.searchsorted(BOUNDS, np.arange(LONGEST_SENTENCE + 1))
    by_chance = -np.diff(np.append((1 - rate) ** np.array([0, *BOUNDS]), 0)) * len(gold)
    seen = np.bincount(np.searchsorted(BOUNDS, lengths), minlength=len(by_chance))
    # Lengths that are rare by chance too stay near 0. Rounding keeps the model the same with any C library.
    likelier = np.log((seen + 5) / (by_chance + 5)).round(1)[classes]

    def merit(table: NDArray[np.float32]) -> float:
        found = np.flatnonzero(choose_ends(odds, paragraphs, table[: longest + 1]))
        is_right = is_end[found] & (lengths[gold.searchsorted(found)] == np.diff(found, prepend=-1))
        return 2 * int(is_right.sum()) / (len(found) + len(gold))

    tables = np.array([[share * likelier - own for own in THRESHOLDS] for share in SHARES], np.float32)
    merits = np.pad([[merit(table) for table in row] for row in tables], ((0, 0), (1, 1)), "edge")
    merits = (merits[:, :-2] + merits[:, 1:-1] + merits[:, 2:]) / 3 - STRAYING * np.add.outer(SHARES, abs(THRESHOLDS))
    best: NDArray[np.float32] = tables.reshape(-1, len(likelier))[merits.argmax()]
    return best
