"""The labels of a treebank's arcs, whatever model chooses among them."""

from dataclasses import asdict, dataclass, field
from itertools import compress
from typing import Any, Self

import numpy as np

from arcwise._core.scoring.labeller import Labeller
from arcwise._core.scoring.weights import Scorer
from arcwise.errors import DataError
from arcwise.system.storage import Component
from arcwise.treebank import Trees, checked_cells

MOST_LABELS = 4096


@dataclass(frozen=True)
class LabelSet:
    names: list[str]
    on_root: list[bool]  # did training see the label on an arc from the root?
    on_word: list[bool]  # and on one from a word?
    unique: list[str] = field(default_factory=list, kw_only=True)  # see unique_labels.choose_unique_labels

    @classmethod
    def collect(cls, trees: Trees) -> Self:
        names = trees.label_names
        if len(names) > MOST_LABELS:
            cause = f"DEPREL has {len(names):,} different labels, and the limit is {MOST_LABELS:,}; check the columns"
            raise DataError(cause, file=", ".join(trees.batch.files))
        on_root, on_word = (
            np.isin(range(len(names)), trees.labels[arcs]) for arcs in (trees.heads == 0, trees.heads > 0)
        )
        if not on_word.any():
            raise DataError(
                "no arc between words has a DEPREL; training needs labels", file=", ".join(trees.batch.files)
            )
        # Partly annotated trees may show a label without a head, or no root at all.
        on_root, on_word = on_root | ~on_root.any() | ~(on_root | on_word), on_word | ~on_root
        return cls(names, on_root.tolist(), on_word.tolist())

    def merged(self, other: LabelSet) -> LabelSet:
        """These labels, then the new ones; each may stand wherever either set allows it."""
        names = self.names + [name for name in other.names if name not in self.names]
        on_root = {*compress(self.names, self.on_root), *compress(other.names, other.on_root)}
        on_word = {*compress(self.names, self.on_word), *compress(other.names, other.on_word)}
        return LabelSet(
            names, [name in on_root for name in names], [name in on_word for name in names], unique=self.unique
        )

    @classmethod
    def fields_in(cls, component: Component) -> dict[str, Any]:
        places = {name: component.get(name, list[bool]) for name in ("on_root", "on_word")}
        return places | {name: checked_cells(component.get(name, list[str])) for name in ("names", "unique")}

    @classmethod
    def load(cls, component: Component) -> Self:
        return cls(**cls.fields_in(component))

    def labeller(self, scorer: Scorer, margin: float = 0) -> Labeller:
        return Labeller(scorer, self.names, self.on_root, self.on_word, margin, self.unique[:-1])

    def component(self) -> Component:
        return Component("labels", asdict(self))
