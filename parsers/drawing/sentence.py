"""What a diagram shows, and how its arcs are stacked."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from arcwise.treebank import Field

ROOT = -1
DOUBTFUL = 0.8  # a probability below this
PROBABILITY = re.compile(r"(?:^|\|)(?:Head|Label)Prob=([01](?:\.[0-9]+)?)(?=\||$)")


class Arc(NamedTuple):
    """Words count from 0 in the sentence."""

    head: int  # or ROOT; anything less is no head
    dep: int
    label: str
    style: Literal["", "missed", "wrong", "doubtful"] = ""  # the first two are for arcs that another tree lacks
    note: str = ""

    @property
    def is_upright(self) -> bool:
        """It has no other word at its end, so it comes straight down."""
        return self.head < 0 or self.head == self.dep

    @property
    def caption(self) -> str:
        text = f"{self.label} {self.note}" if self.note else self.label
        if self.head < ROOT:
            return "no head" if text == "_" else f"{text} (no head)"
        return f"{text} (own head)" if self.head == self.dep else text


class Sentence(NamedTuple):
    title: str
    forms: list[str]
    tags: list[str]
    arcs: list[Arc]
    below: Sequence[Arc] = ()  # what another tree has instead of the missed arcs


def of_rows(title: str, rows: Sequence[Sequence[str]], *, confidence: bool = False) -> Sentence:
    """From each word's ten cells, which need not hold a tree."""
    arcs = []
    for dep, row in enumerate(rows):
        head = int(cell) if (cell := row[Field.HEAD]).isdecimal() and len(cell) < 9 else -1
        chances = [*map(float, PROBABILITY.findall(row[Field.MISC]))] if confidence else []
        is_doubtful = "|Disputed=" in f"|{row[Field.MISC]}" or min(chances, default=1) < DOUBTFUL
        note = "/".join(f"{chance:.2f}" for chance in chances)
        head = (head if head <= len(rows) else -1) + ROOT
        arcs.append(Arc(head, dep, row[Field.DEPREL], "doubtful" if is_doubtful else "", note))
    tags = [row[Field.XPOS if row[Field.UPOS] == "_" else Field.UPOS] for row in rows]
    return Sentence(title, [row[Field.FORM] for row in rows], tags, arcs)


def against(sentence: Sentence, other: Sentence) -> Sentence:
    """With the arcs and tags in which another annotation of the same words differs."""
    pairs = list(zip(sentence.arcs, other.arcs, strict=True))
    tags = zip(sentence.tags, other.tags, strict=True)
    return sentence._replace(
        tags=[own if rival in (own, "_") else f"{own}/{rival}" for own, rival in tags],
        arcs=[own if own[:3] == rival[:3] else own._replace(style="missed") for own, rival in pairs],
        below=[rival._replace(style="wrong") for own, rival in pairs if own[:3] != rival[:3]],
    )


def cropped(sentence: Sentence, start: int, stop: int) -> Sentence:
    """Some adjacent words, with the arcs among them."""

    def within(arcs: Sequence[Arc]) -> list[Arc]:
        kept = (arc for arc in arcs if start <= arc.dep < stop and (arc.head < 0 or start <= arc.head < stop))
        return [arc._replace(head=arc.head - start * (arc.head >= 0), dep=arc.dep - start) for arc in kept]

    words = slice(start, stop)
    return Sentence(
        sentence.title, sentence.forms[words], sentence.tags[words], within(sentence.arcs), within(sentence.below)
    )


def levels_of(arcs: Sequence[Arc], n_words: int) -> list[int]:
    """Upright arcs start above all the others."""
    spans = {i: (min(arc[:2]), max(arc[:2])) for i, arc in enumerate(arcs) if not arc.is_upright}
    levels = dict(zip(spans, stack(list(spans.values()), n_words), strict=True))
    highest = max(levels.values(), default=0)
    return [levels.get(i, highest + 1) for i in range(len(arcs))]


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
