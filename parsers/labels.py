"""The linear model that chooses the labels of arcs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

from arcwise._core.labeller import FEWEST_OUTPUTS, Labeller
from arcwise.features.lexicon import Lexicon
from arcwise.features.linear import Linear
from arcwise.features.scopes import Scope
from arcwise.label_set import LabelSet
from arcwise.storage import Component
from arcwise.treebank import Trees

if TYPE_CHECKING:
    from arcwise.learning.settings import ClassifierSettings


@dataclass(frozen=True)
class LabelModel(LabelSet):
    linear: Linear
    margin: float = 0

    @classmethod
    def untrained(
        cls,
        settings: "ClassifierSettings",
        scope: Scope,
        lexicon: Lexicon,
        trees: Trees,
        prior: "LabelModel | None" = None,
        unique: Sequence[str] = (),
    ) -> Self:
        """With a `prior`, its labels come first, so the trees' codes no longer hold: see `Trees.with_label_names`."""
        labels = prior.merged(LabelSet.collect(trees)) if prior else LabelSet.collect(trees)
        width = max(len(labels.names), FEWEST_OUTPUTS)
        linear = Linear.untrained(settings, scope, lexicon, width, len(trees.heads), prior.linear if prior else None)
        return cls(
            labels.names, labels.on_root, labels.on_word, linear, settings.margin, unique=labels.unique or list(unique)
        )

    @classmethod
    def stored(cls, component: Component, scope: Scope, lexicon: Lexicon) -> Self:
        names = component.meta["names"]
        linear = Linear.load(component.parts["linear"], scope, lexicon, max(len(names), FEWEST_OUTPUTS))
        return cls(
            names,
            component.meta["on_root"],
            component.meta["on_word"],
            linear,
            unique=[*map(str, component.meta.get("unique", ()))],
        )

    @cached_property
    def kernel(self) -> Labeller:
        return self.labeller(self.linear.scorer, self.margin)

    def averaged(self) -> Self:
        return replace(self, linear=self.linear.averaged())

    def component(self) -> Component:
        meta = {"names": self.names, "on_root": self.on_root, "on_word": self.on_word, "unique": self.unique}
        return Component("labeller", meta, parts={"linear": self.linear.component()})
