"""The labels of arcs, and the model that chooses among them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from arcwise._core.labeller import FEWEST_OUTPUTS, Labeller
from arcwise.errors import DataError
from arcwise.features.lexicon import Lexicon
from arcwise.features.linear import Linear
from arcwise.features.scopes import Scope
from arcwise.storage import Component
from arcwise.treebank import Trees

if TYPE_CHECKING:
    from arcwise.learning.settings import ClassifierSettings

MOST_LABELS = 4096


@dataclass(frozen=True)
class LabelModel:
    names: list[str]
    on_root: list[bool]  # did training see the label on an arc from the root?
    on_word: list[bool]  # and on one from a word?
    linear: Linear
    margin: float = 0

    @classmethod
    def untrained(cls, settings: "ClassifierSettings", scope: Scope, lexicon: Lexicon, trees: Trees) -> Self:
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
        linear = Linear.untrained(settings, scope, lexicon, max(len(names), FEWEST_OUTPUTS), len(trees.heads))
        return cls(names, on_root.tolist(), on_word.tolist(), linear, settings.margin)

    @classmethod
    def load(cls, component: Component, scope: Scope, lexicon: Lexicon) -> Self:
        names = component.meta["names"]
        linear = Linear.load(component.parts["linear"], scope, lexicon, max(len(names), FEWEST_OUTPUTS))
        return cls(names, component.meta["on_root"], component.meta["on_word"], linear)

    @cached_property
    def kernel(self) -> Labeller:
        return Labeller(self.linear.scorer, self.names, self.on_root, self.on_word, self.margin)

    def averaged(self) -> Self:
        return replace(self, linear=self.linear.averaged())

    def component(self) -> Component:
        meta = {"names": self.names, "on_root": self.on_root, "on_word": self.on_word}
        return Component("labeller", meta, parts={"linear": self.linear.component()})
