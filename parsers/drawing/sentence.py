"""What a diagram shows, and how its arcs are stacked."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arcwise.treebank import Field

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


def of_rows(title: str, rows: Sequence[Sequence[str]]) -> Sentence:
    """From each word's ten cells, which need not hold a tree."""
    heads = [int(cell) if cell.isdecimal() and len(cell) < 9 else -1 for cell in (row[Field.HEAD] for row in rows)]
    return Sentence(
        title,
        [row[Field.FORM] for row in rows],
        [row[Field.XPOS if row[Field.UPOS] == "_" else Field.UPOS] for row in rows],
        [
            Arc((head if head <= len(rows) else -1) + ROOT, dep, rows[dep][Field.DEPREL])
            for dep, head in enumerate(heads)
        ],
    )


def stack(spans: Sequence[tuple[int, int]], n_words: int) -> list[int]:
    """A level from 1 for each (left, right), above every shorter span that it overlaps by more than a word."""
    heights, levels = np.zeros(n_words, np.int32), [0] * len(spans)
    for i in sorted(range(len(spans)), key=lambda i: spans[i][1] - spans[i][0]):
        covered = heights[spans[i][0] : spans[i][1]]
        covered[:] = levels[i] = int(covered.max(initial=0)) + 1
    return levels


def is_right_to_left(text: str) -> bool:
    """By most of the letters, so that a Latin name at the start does not turn a sentence round."""
    classes = [unicodedata.bidirectional(character) for character in text]
    return classes.count("R") + classes.count("AL") > classes.count("L")
