"""The same phrase annotated in two ways (variation nuclei; Boyd, Dickinson and Meurers 2008).

A word and its head count as the same only with the same words between them, and the same one on each side.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcwise.treebank import Field, Trees

LONGEST_ARC = 5


class Variants(NamedTuple):
    """Each word that differs from a twin whose annotation is at least as common."""

    words: NDArray[np.intp]
    twins: NDArray[np.intp]
    n_own: NDArray[np.intp]  # places with the word's annotation
    n_other: NDArray[np.intp]  # and with the twin's
    reach: int  # from the twin to its head; 0 where the tags differ


def find_variants(trees: Trees, tags: NDArray[np.int32]) -> Iterator[Variants]:
    batch, lengths = trees.batch, np.diff(trees.batch.starts)
    codes, names = batch.strings(Field.FORM)
    forms = np.unique(np.array([name.lower() for name in names], object), return_inverse=True)[1][codes] + 1
    words, places = np.arange(batch.n_words), np.arange(batch.n_words) - np.repeat(batch.starts[:-1], lengths)
    room = np.repeat(lengths, lengths) - 1 - places  # words after it
    reaches = np.where(trees.heads > 0, trees.heads - 1 - places, 0)
    arcs = _numbered(reaches - reaches.min(), trees.labels)

    def form_at(offset: int) -> NDArray[np.intp]:
        return np.asarray(np.roll(forms, -offset) * ((-places <= offset) & (offset <= room)))

    context = _numbered(_numbered(form_at(-1), forms), form_at(1))
    yield _disagreements(context, tags, words, 0)
    for side in (-1, 1):
        phrases = context
        for reach in range(side, side * (LONGEST_ARC + 1), side):
            phrases = _numbered(phrases, form_at(reach + side))
            yield _disagreements(phrases, arcs, np.flatnonzero(reaches == reach), reach)


def _numbered(first: NDArray[np.integer], second: NDArray[np.integer]) -> NDArray[np.intp]:
    pairs: NDArray[np.int64] = first.astype(np.int64) * (int(second.max()) + 1) + second
    return np.unique(pairs, return_inverse=True)[1]


def _disagreements(
    phrases: NDArray[np.intp], values: NDArray[np.integer], models: NDArray[np.intp], reach: int
) -> Variants:
    """Sets the words of each phrase against the one of `models` whose value is commonest in that phrase."""
    ways = _numbered(phrases, values)
    counts, twins = np.bincount(ways)[ways], np.full(len(phrases), -1)
    models = models[np.argsort(-counts[models], kind="stable")]
    found, firsts = np.unique(phrases[models], return_index=True)
    twins[found] = models[firsts]
    twins = twins[phrases]
    words = np.flatnonzero((twins >= 0) & (ways != ways[twins]) & (counts <= counts[twins]))
    return Variants(words, twins[words], counts[words], counts[twins[words]], reach)
