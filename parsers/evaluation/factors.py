"""The properties by which McDonald and Nivre (2007) sort words and arcs into bins."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcwise._core.trees.shapes import UNROOTED, Forest
from arcwise.errors import UsageError
from arcwise.evaluation.annotation import ROOT, UNATTACHED, Annotation, Column, renumber
from arcwise.evaluation.schemes import Scheme, without_subtype

ROOT_BIN = "root"
UNDEFINED_BIN = "none"  # the word has no head, or no path to the root
MAX_DEGREE = 3


class Bins(NamedTuple):
    codes: NDArray[np.integer[Any]]  # [n_words], into `names`
    names: list[str]


@dataclass(frozen=True)
class Factor:
    name: str
    title: str
    bins: Callable[[Annotation, Scheme], Bins]
    is_ordered: bool = True  # the bins form a scale
    is_of_arc: bool = True  # the parser decides the bin, so precision differs from recall


def _scale(values: NDArray[np.integer[Any]], lower_bounds: Iterable[int]) -> Bins:
    """Values below the first bound are undefined."""
    bounds = list(lower_bounds)
    names = [str(low) if low + 1 == high else f"{low}-{high - 1}" for low, high in pairwise(bounds)]
    names += [f"{bounds[-1]}+", UNDEFINED_BIN]
    return Bins((np.searchsorted(bounds, values, side="right") - 1) % len(names), names)


def _sentence_length(file: Annotation, scheme: Scheme) -> Bins:
    codes, names = _scale(file.lengths, range(1, 52, 10))
    return Bins(np.repeat(codes, file.lengths), names)


def _dependency_length(file: Annotation, scheme: Scheme) -> Bins:
    lengths = np.where(file.heads >= 0, abs(file.heads - np.arange(file.n_words)), 0)
    codes, names = _scale(lengths, [*range(1, 8), 10, 15])
    return Bins(np.where(file.heads == ROOT, 0, codes + 1), [ROOT_BIN, *names])


def _depth(file: Annotation, scheme: Scheme) -> Bins:
    return _scale(Forest(file.heads).depths, range(1, 8))


def _siblings(file: Annotation, scheme: Scheme) -> Bins:
    n_dependents = np.bincount(file.heads[file.heads >= 0], minlength=file.n_words)
    counts = np.repeat(file.n_roots, file.lengths)
    counts[file.heads >= 0] = n_dependents[file.heads[file.heads >= 0]]
    return _scale(np.where(file.heads == UNATTACHED, UNROOTED, counts - 1), range(11))


def _non_projectivity(file: Annotation, scheme: Scheme) -> Bins:
    return _scale(Forest(file.heads).degrees(MAX_DEGREE), range(MAX_DEGREE + 1))


def _categories(column: Column, key: Callable[[str], str] = str) -> Bins:
    keys = [key(string) for string in column.strings]
    return Bins(renumber(keys)[column.codes], list(dict.fromkeys(keys)))


def tag_column(file: Annotation) -> Column:
    return file.xpos if file.upos.where("_".__eq__).all() else file.upos


def _part_of_speech(file: Annotation, scheme: Scheme) -> Bins:
    return _categories(tag_column(file))


def label_bins(file: Annotation, scheme: Scheme) -> Bins:
    return _categories(file.labels, without_subtype if scheme is Scheme.UD else str)


FACTORS = {
    factor.name: factor
    for factor in (
        Factor("sentence-length", "Sentence length", _sentence_length, is_of_arc=False),
        Factor("dependency-length", "Dependency length", _dependency_length),
        Factor("depth", "Depth from the root", _depth),
        Factor("siblings", "Number of siblings", _siblings),
        Factor("non-projectivity", "Degree of non-projectivity", _non_projectivity),
        Factor("pos", "Part of speech", _part_of_speech, is_ordered=False, is_of_arc=False),
        Factor("label", "Label", label_bins, is_ordered=False),
    )
}


def choose_factors(names: str | Iterable[str]) -> list[Factor]:
    """Each name is a factor's, `all`, or several with commas between them."""
    chosen = []
    for name in (names if isinstance(names, str) else ",".join(names)).lower().replace(",", " ").split() or [""]:
        if name != "all" and name not in FACTORS:
            raise UsageError(f"cannot break scores down by {name!r}; use {', '.join(FACTORS)} or all")
        chosen += list(FACTORS) if name == "all" else [name]
    return [FACTORS[name] for name in dict.fromkeys(chosen)]
