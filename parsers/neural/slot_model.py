"""The last layers of a transition parser's network, which read the vectors of a few words for each decision."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.dense import SlotScorer
from arcwise._core.scoring.words import Words
from arcwise.features import Layout
from arcwise.features.scopes import Scope
from arcwise.neural.slots import Slots
from arcwise.system.storage import Component

type Floats = NDArray[np.float32]
Vectors = Mapping[str, Floats]


@dataclass(frozen=True)
class SlotModel:
    slots: Slots
    arrays: dict[str, Floats]  # weights [input, output], bias, and with features, embeddings [feature, row, input]

    @classmethod
    def load(cls, name: str, component: Component, scope: Scope, layout: Layout, n_outputs: int) -> Self:
        slots = Slots(
            name, scope, layout, *(component.get(key, list[str]) for key in ("addresses", "pairs", "features"))
        )
        shapes: dict[str, tuple[int | None, ...]] = {"weights": (None, n_outputs), "bias": (n_outputs,)}
        if features := slots.meta["features"]:
            shapes["embeddings"] = len(features), None, None
        return cls(slots, {key: component.array(key, np.float32, *shape) for key, shape in shapes.items()})

    def component(self) -> Component:
        return Component("slots", dict(self.slots.meta), dict(self.arrays))

    def scorer(self, words: Words, vectors: Vectors, *, is_wide: bool = False) -> SlotScorer:
        slots = self.slots
        tables = np.hsplit(vectors[slots.name], slots.n_addresses)
        if slots.n_paired:
            tables += np.hsplit(vectors[f"{slots.name}.pairs"], slots.n_paired)
        bound = list(zip(slots.registers, [*tables, *self.arrays.get("embeddings", ())], strict=True))
        paired = bound[slots.n_addresses : len(tables)]
        return SlotScorer(
            words,
            slots.program,
            bound[: slots.n_addresses],
            self.arrays["weights"],
            self.arrays["bias"],
            products=list(zip(paired[::2], paired[1::2], strict=True)),
            embeddings=bound[len(tables) :],
            is_wide=is_wide,
        )
