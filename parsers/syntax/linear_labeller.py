"""The linear model that chooses the labels of arcs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

from arcwise._core.scoring.item_sums import ItemSums
from arcwise._core.scoring.labeller import FEWEST_OUTPUTS, Labeller
from arcwise._core.scoring.weights import Scorer
from arcwise.features import Layout, Linear
from arcwise.features.scopes import Scope
from arcwise.syntax.label_set import LabelSet
from arcwise.system.storage import Component
from arcwise.treebank import Trees

if TYPE_CHECKING:
    from arcwise.features.settings import ClassifierSettings


@dataclass(frozen=True)
class LabelModel(LabelSet):
    linear: Linear
    margin: float = 0
    groups: Sequence[Sequence[Sequence[int]]] = ()  # see `ItemSums`, if the outputs are items

    @classmethod
    def untrained(
        cls,
        settings: ClassifierSettings,
        scope: Scope,
        layout: Layout,
        trees: Trees,
        prior: LabelModel | None = None,
        unique: Sequence[str] = (),
    ) -> Self:
        """With a `prior`, its labels come first, so the trees' codes no longer hold: see `Trees.with_label_names`."""
        labels = prior.merged(LabelSet.collect(trees)) if prior else LabelSet.collect(trees)
        width = max(len(labels.names), FEWEST_OUTPUTS)
        linear = Linear.untrained(settings, scope, layout, width, len(trees.heads), prior.linear if prior else None)
        return cls(
            labels.names, labels.on_root, labels.on_word, linear, settings.margin, unique=labels.unique or list(unique)
        )

    @classmethod
    def stored(cls, component: Component, scope: Scope, layout: Layout, n_items: int = 0) -> Self:
        labels = cls.fields_in(component)
        width = max(n_items or len(labels["names"]), FEWEST_OUTPUTS)
        return cls(**labels, linear=Linear.load(component.part("linear"), scope, layout, width))

    @cached_property
    def scorer(self) -> Scorer:
        return ItemSums(self.linear.scorer, self.groups) if self.groups else self.linear.scorer

    @cached_property
    def kernel(self) -> Labeller:
        return self.labeller(self.linear.chooser(self.scorer), self.margin)

    def averaged(self) -> Self:
        return replace(self, linear=self.linear.averaged())

    def component(self) -> Component:
        meta = {"names": self.names, "on_root": self.on_root, "on_word": self.on_word, "unique": self.unique}
        return Component("labeller", meta, parts={"linear": self.linear.component()})
