"""A linear model: templates and the weights of their features, as it learns and as it is stored."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.lib.stride_tricks import as_strided

from arcwise._core.scoring.program import Program
from arcwise._core.scoring.shortcut import Shortcut
from arcwise._core.scoring.weights import Learner, Scorer
from arcwise.errors import UsageError
from arcwise.features.compiler import CompiledTemplate, compile_templates
from arcwise.features.layout import Layout
from arcwise.features.scopes import Scope
from arcwise.system.storage import Component

if TYPE_CHECKING:
    from arcwise.features.settings import TableSettings

FEWEST_BITS = 16
MOST_OUTPUTS = 4096


@dataclass(frozen=True)
class Linear:
    templates: Sequence[str]
    compiled: tuple[Program, list[CompiledTemplate]]
    scorer: Scorer
    mixture: Component | None = None  # as it is stored, if this is a weighted sum of linear models
    shortcut: Linear | None = None  # a few templates, which make the easy choices
    lead: float = 0  # that makes a choice easy for this model, if it is a shortcut

    @classmethod
    def untrained(
        cls,
        settings: TableSettings,
        scope: Scope,
        layout: Layout,
        n_outputs: int,
        n_words: int,
        prior: Linear | None = None,
    ) -> Self:
        """Starts from zero, or from the weights of `prior`, whose outputs must come first."""
        templates = settings.templates(layout.lexicon.n_guides)
        compiled = compile_templates(templates, scope, layout)
        bits = min(max(math.ceil(math.log2(n_words * settings.weights_per_word)), FEWEST_BITS), settings.max_bits)
        if prior and prior.mixture:
            raise UsageError("an interpolated model cannot learn more; fine-tune its members, and interpolate again")
        if prior:
            bits = len(prior.scorer.weights).bit_length() - 1
        learner = Learner(*compiled, n_outputs, bits, settings.dropout)
        if prior:
            np.multiply(prior.scorer.weights, np.float32(prior.scorer.scale / (1 - settings.dropout)), learner.weights)
        return cls(templates, compiled, learner)

    @classmethod
    def load(
        cls, component: Component, scope: Scope, layout: Layout, n_outputs: int, wildcards: Sequence[list[str]] = ()
    ) -> Self:
        if component.kind == "mixture":
            from arcwise._core.scoring.mixture import Mixture

            sets, widths = component.get("wildcards", list[list[list[str]]]), component.get("widths", list[int])
            members = [
                cls.load(part, scope, layout, width, [attributes, tags])
                for part, (attributes, tags), width in zip(component.parts.values(), sets, widths, strict=True)
            ]
            shares, outputs = component.get("shares", list[float]), component.get("outputs", list[list[int]])
            scorer = Mixture([member.scorer for member in members], shares, outputs, n_outputs)
            return cls((), members[0].compiled, scorer, component)
        templates = component.get("templates", list[str])
        compiled = compile_templates(templates, scope, layout, wildcards)
        weights = component.array("weights", np.int8, None), component.get("scale", float)
        loaded = cls(templates, compiled, Scorer(*compiled, n_outputs, *weights))
        if not (quick := component.parts.get("shortcut")):
            return loaded
        if quick.kind != "linear" or not 0 < quick.get("width", int) <= MOST_OUTPUTS:
            raise ValueError("an impossible shortcut")
        shortcut = cls.load(replace(quick, parts={}), scope, layout, quick.get("width", int), wildcards)
        return replace(loaded, shortcut=replace(shortcut, lead=quick.get("lead", float)))

    def chooser(self, scorer: Scorer | None = None) -> Scorer:
        """These weights, or a scorer made from them, behind any shortcut."""
        scorer = scorer or self.scorer
        return Shortcut(self.shortcut.scorer, scorer, self.shortcut.lead) if self.shortcut else scorer

    def averaged(self) -> Self:
        """What has been learned so far, ready to parse with."""
        if not isinstance(self.scorer, Learner):
            return self
        scorer = Scorer(*self.compiled, self.scorer.n_outputs, *self.scorer.quantise())
        return type(self)(self.templates, self.compiled, scorer)

    def restored(self, component: Component) -> Self:
        """These templates with the weights that `averaged` gave earlier."""
        stored = component.arrays["weights"], component.meta["scale"]
        return type(self)(self.templates, self.compiled, Scorer(*self.compiled, self.scorer.n_outputs, *stored))

    @property
    def is_learning(self) -> bool:
        return isinstance(self.scorer, Learner)

    def learning_state(self) -> Component:
        """The learner's own arrays, not copies."""
        assert isinstance(self.scorer, Learner)
        changes = self.scorer.weighted_changes
        padded = as_strided(self.scorer.weights, changes.shape)  # the last rows reach past the table's end
        return Component("learner", {"clock": self.scorer.clock}, {"weights": padded, "changes": changes})

    def resume(self, state: Component) -> None:
        assert isinstance(self.scorer, Learner)
        self.scorer.clock = state.meta["clock"]
        for name, array in self.learning_state().arrays.items():
            array[:] = state.arrays[name]

    def component(self) -> Component:
        meta = {"templates": list(self.templates), "scale": self.scorer.scale}
        parts = {}
        if self.shortcut:
            parts["shortcut"] = self.shortcut.component()
            parts["shortcut"].meta.update(lead=self.shortcut.lead, width=self.shortcut.scorer.n_outputs)
        return self.mixture or Component("linear", meta, {"weights": self.scorer.weights}, parts)
