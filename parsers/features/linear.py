"""A linear model: templates and the weights of their features, as it learns and as it is stored."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from arcwise._core.program import Program
from arcwise._core.weights import Learner, Scorer
from arcwise.features.compiler import CompiledTemplate, compile_templates
from arcwise.features.lexicon import Lexicon
from arcwise.features.scopes import Scope
from arcwise.storage import Component

if TYPE_CHECKING:
    from arcwise.learning.settings import LinearSettings

FEWEST_BITS = 16


@dataclass(frozen=True)
class Linear:
    templates: Sequence[str]
    compiled: tuple[Program, list[CompiledTemplate]]
    scorer: Scorer

    @classmethod
    def untrained(
        cls, settings: "LinearSettings", scope: Scope, lexicon: Lexicon, n_outputs: int, n_words: int
    ) -> Self:
        templates = settings.templates(lexicon.n_guides)
        compiled = compile_templates(templates, scope, lexicon)
        bits = min(max(math.ceil(math.log2(n_words * settings.weights_per_word)), FEWEST_BITS), settings.max_bits)
        return cls(templates, compiled, Learner(*compiled, n_outputs, bits, settings.dropout))

    @classmethod
    def load(cls, component: Component, scope: Scope, lexicon: Lexicon, n_outputs: int) -> Self:
        templates = component.meta["templates"]
        compiled = compile_templates(templates, scope, lexicon)
        return cls(
            templates, compiled, Scorer(*compiled, n_outputs, component.arrays["weights"], component.meta["scale"])
        )

    def averaged(self) -> Self:
        """What has been learned so far, ready to parse with."""
        assert isinstance(self.scorer, Learner)
        scorer = Scorer(*self.compiled, self.scorer.n_outputs, *self.scorer.quantise())
        return type(self)(self.templates, self.compiled, scorer)

    def component(self) -> Component:
        meta = {"templates": list(self.templates), "scale": self.scorer.scale}
        return Component("linear", meta, {"weights": self.scorer.weights})
