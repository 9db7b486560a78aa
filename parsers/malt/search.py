"""From the scores of moves and labels to trees, whatever gives the scores."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.beam import BeamRun
from arcwise._core.greedy import GreedyRun
from arcwise._core.labeller import Labeller
from arcwise._core.transitions import System
from arcwise._core.weights import Scorer
from arcwise._core.words import Words
from arcwise.errors import UsageError
from arcwise.malt.systems import SYSTEMS
from arcwise.parser import Parse, Request
from arcwise.storage import Component

if TYPE_CHECKING:
    from arcwise.malt.pseudo_projective import Lowering

Values = NDArray[np.int32]


@dataclass(frozen=True)
class Search:
    lowering: "Lowering | None"
    is_mirrored: bool  # as the parser's lexicon is
    system: str
    options: dict[str, bool]  # of the system
    beam: int
    single_root: bool

    @classmethod
    def load(cls, component: Component, n_labels: int, *, is_mirrored: bool) -> Self:
        lowering = None
        if "lowering" in component.parts:
            from arcwise.malt.pseudo_projective import Lowering

            lowering = Lowering.load(component.parts["lowering"], n_labels)
        return cls(lowering, is_mirrored, **component.meta)

    def component(self, kind: str, parts: dict[str, Component]) -> Component:
        """That of a whole parser, whose other `parts` are given."""
        meta = {name: getattr(self, name) for name in ("system", "options", "beam", "single_root")}
        return Component(kind, meta, parts=parts | ({"lowering": self.lowering.component()} if self.lowering else {}))

    def transitions(self) -> System:
        return SYSTEMS[self.system].system(**self.options)

    def run(self, moves: Scorer, labeller: Labeller, words: Words) -> GreedyRun | BeamRun:
        parts = self.transitions(), moves, labeller, words
        if self.beam == 1:
            return GreedyRun(*parts, single_root=self.single_root)
        return BeamRun(*parts, single_root=self.single_root, width=self.beam)

    def parse(self, moves: Scorer, labeller: Labeller, label_names: list[str], words: Words) -> Parse:
        heads, labels = self.directed(*self.run(moves, labeller, words).parse(), words.starts)
        parse = Parse(heads, labels, label_names)
        return self.lowering.lower(parse, words.starts, single_root=self.single_root) if self.lowering else parse

    def directed(self, heads: Values, labels: Values, starts: Values) -> tuple[Values, Values]:
        """Turns trees from the text's direction into the parser's, and back."""
        if not self.is_mirrored:
            return heads, labels
        lengths = np.diff(starts)
        order = np.repeat(starts[:-1] + starts[1:] - 1, lengths) - np.arange(len(heads))
        return np.where(heads, np.repeat(lengths + 1, lengths) - heads, 0)[order], labels[order]


def require_plain(request: Request) -> None:
    if not request.is_plain:
        raise UsageError(
            "--confidence, --k-best and --keep-arcs need a graph parser, and this is a transition parser; "
            "train one with `arcwise mst train`"
        )
