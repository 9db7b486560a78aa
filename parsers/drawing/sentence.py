"""What a diagram shows, and how its arcs are stacked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

ROOT = -1


class Arc(NamedTuple):
    """Words count from 0 in the sentence."""

    head: int  # or ROOT; anything less is no head
    dep: int
    label: str
    style: str = ""  # a class of the SVG


class Sentence(NamedTuple):
    title: str
    forms: list[str]
    tags: list[str]
    arcs: list[Arc]


def stack(spans: Sequence[tuple[int, int]], n_words: int) -> list[int]:
    """A level from 1 for each (left, right), above every shorter span that it overlaps by more than a word."""
    heights, levels = np.zeros(n_words, np.int32), [0] * len(spans)
    for i in sorted(range(len(spans)), key=lambda i: spans[i][1] - spans[i][0]):
        covered = heights[spans[i][0] : spans[i][1]]
        covered[:] = levels[i] = int(covered.max(initial=0)) + 1
    return levels
