"""Pseudo-projective trees (Nivre and Nilsson 2005): crossing arcs are lifted, and marked labels tell the way back."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.trees.lifting import Covering, Origin, lift_arcs, lower_arcs
from arcwise.system.storage import Component
from arcwise.treebank import Parse, Trees
from arcwise.treebank.parses import checked_cells

type Strategy = Literal["baseline", "head", "path", "head+path"]
type CoveredRoots = Literal["none", "ignore", "left", "right", "head"]
type LiftingOrder = Literal["shortest", "deepest"]

LIFT_MARK, PATH_MARK = "|", "%"
COVERED_NAME = "null"  # stands where the head's label would
_LABEL, _ORIGIN, _IS_ON_PATH = range(3)
_SPELLINGS: dict[int, str] = {Origin.UNMOVED: "", Origin.UNNAMED: LIFT_MARK, Origin.COVERED: LIFT_MARK + COVERED_NAME}


@dataclass(frozen=True, eq=False)
class Lowering:
    """Undoes `lift`."""

    names: list[str]  # the plain labels
    # [n_marked_labels, 3]: the plain label; that of the original head, or an Origin; whether the arc is on a path
    meanings: NDArray[np.int32]
    counts: NDArray[np.int64]  # [2, len(names)]: the original arcs from the root, and from words, with each label

    @classmethod
    def from_spelling(cls, marked_names: list[str]) -> Self:
        """For labels from a file, where only the spelling tells their meaning. Any label may stand on any arc."""
        codes: dict[str, int] = {}
        origins = {spelling: origin for origin, spelling in _SPELLINGS.items()}
        meanings = []
        for name in marked_names:
            label, mark, head = name.removesuffix(PATH_MARK).partition(LIFT_MARK)
            origin = origins[mark + head] if mark + head in origins else codes.setdefault(head, len(codes))
            meanings.append((codes.setdefault(label, len(codes)), origin, name.endswith(PATH_MARK)))
        return cls(list(codes), np.array(meanings, np.int32).reshape(-1, 3), np.ones((2, len(codes)), np.int64))

    @classmethod
    def load(cls, component: Component, n_marked_labels: int) -> Self:
        names = checked_cells(component.get("names", list[str]))
        meanings = component.array("meanings", np.int32, n_marked_labels, 3)
        counts = component.array("counts", np.int64, 2, len(names))
        if ((meanings < [0, min(Origin), 0]) | (meanings >= [len(names), len(names), 2])).any():
            raise ValueError("a mark is out of range")
        if (counts < 0).any() or not counts.any(axis=1).all():
            raise ValueError("the counts leave some arcs without a label")
        return cls(names, meanings, counts)

    def component(self) -> Component:
        return Component("lowering", {"names": self.names}, {"meanings": self.meanings, "counts": self.counts})

    def is_covered_root(self) -> NDArray[np.bool_]:
        """For each marked label."""
        return np.equal(self.meanings[:, _ORIGIN], Origin.COVERED)

    def merged(self, marked_names: list[str], other: Lowering, other_marked_names: list[str]) -> Lowering:
        """For this one's marked labels, followed by those that only the other has."""
        names = list(dict.fromkeys(self.names + other.names))
        codes = np.array([names.index(name) for name in other.names])
        added = other.meanings[[name not in marked_names for name in other_marked_names]]
        added[:, :_IS_ON_PATH] = np.where(added >= 0, codes[added.clip(0, len(codes) - 1)], added)[:, :_IS_ON_PATH]
        counts = np.pad(self.counts, [(0, 0), (0, len(names) - len(self.names))])
        counts[:, codes] += other.counts
        return Lowering(names, np.concatenate([self.meanings, added]), counts)

    def lower(self, parse: Parse, starts: NDArray[np.int32], *, single_root: bool) -> Parse:
        """Trees with plain labels, from trees with any marks. Safe to call from several threads at once.

        A lifted word is looked for on the marked path, then anywhere below its head, and otherwise stays. A label that
        the original trees never had on that kind of arc (from the root, from a word) gives way to the most frequent.
        """
        heads, labels = lower_arcs(
            parse.heads, parse.labels, starts, self.meanings, self.counts, single_root=single_root
        )
        return Parse(heads, labels, self.names)


def lift(
    trees: Trees,
    strategy: Strategy,
    covered_roots: CoveredRoots = "none",
    order: LiftingOrder = "shortest",
    least_share: float = 0,
) -> tuple[Trees, Lowering]:
    """Projective trees with marked labels. With `covered_roots="ignore"`, arcs may still pass over covered roots.

    Two labels can be spelled alike if the treebank's own contain the marks; their codes keep them apart.
    A lifted arc stays unmarked if less than `least_share` of the words would have its marked label.
    """
    covering = Covering[covered_roots.upper()]
    heads, marks = lift_arcs(
        trees.heads, trees.labels, trees.batch.starts, covering, is_deepest_first=order == "deepest"
    )
    if "head" not in strategy:
        marks[marks[:, _ORIGIN] >= 0, _ORIGIN] = Origin.UNNAMED if strategy == "path" else Origin.UNMOVED
    if "path" not in strategy:
        marks[:, _IS_ON_PATH] = False

    names = trees.label_names

    def keys() -> NDArray[np.int64]:
        """One number for each word, because unique rows take ten times as long to find."""
        own = marks[:, _LABEL].astype(np.int64) * (len(names) + len(Origin)) + marks[:, _ORIGIN]
        return np.asarray(2 * own + marks[:, _IS_ON_PATH], np.int64)

    if least_share:
        _, codes, uses = np.unique(keys(), return_inverse=True, return_counts=True)
        marks[(marks[:, _ORIGIN] >= 0) & (uses[codes] < least_share * len(codes)), _ORIGIN] = Origin.UNMOVED
    _, examples, codes = np.unique(keys(), return_index=True, return_inverse=True)
    spelled = [_spell(names, *meaning) for meaning in marks[examples].tolist()]
    ranking = sorted(range(len(spelled)), key=spelled.__getitem__)
    labels = np.argsort(ranking).astype(np.int32)[codes]
    counts = [np.bincount(trees.labels[arcs], minlength=len(names)) for arcs in (trees.heads == 0, trees.heads > 0)]
    lowering = Lowering(names, marks[examples[ranking]], np.array(counts, np.int64))
    return Trees(trees.batch, heads, labels, sorted(spelled)), lowering


def _spell(names: list[str], label: int, origin: int, is_on_path: int) -> str:
    return names[label] + (LIFT_MARK + names[origin] if origin >= 0 else _SPELLINGS[origin]) + PATH_MARK * is_on_path
