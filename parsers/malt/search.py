"""From the scores of moves and labels to trees, whatever gives the scores."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.labeller import Labeller
from arcwise._core.scoring.weights import Scorer
from arcwise._core.scoring.words import Words
from arcwise._core.transition.beam import BeamRun
from arcwise._core.transition.greedy import GreedyRun
from arcwise._core.transition.transitions import System
from arcwise.malt.systems import SYSTEMS
from arcwise.system.storage import Component
from arcwise.treebank import Parse

if TYPE_CHECKING:
    from arcwise.treebank.pseudo_projective import Lowering

type Values = NDArray[np.int32]


@dataclass(frozen=True)
class Search:
    lowering: Lowering | None
    is_mirrored: bool  # as the parser's lexicon is
    system: str
    options: dict[str, bool]  # of the system
    beam: int
    single_root: bool
    lead: float = math.inf  # see `BeamRun`

    @classmethod
    def load(cls, component: Component, n_labels: int, *, is_mirrored: bool) -> Self:
        lowering = None
        if "lowering" in component.parts:
            from arcwise.treebank.pseudo_projective import Lowering

            lowering = Lowering.load(component.parts["lowering"], n_labels)
        system, options = component.get("system", str), component.get("options", dict[str, bool])
        if system not in SYSTEMS or options.keys() - {SYSTEMS[system].option}:
            raise ValueError("unknown transition system")
        beam, single_root = component.get("beam", int), component.get("single_root", bool)
        lead = component.get("lead", float) if "lead" in component.meta else math.inf
        return cls(lowering, is_mirrored, system, options, beam, single_root, lead)

    def component(self, kind: str, parts: dict[str, Component]) -> Component:
        """That of a whole parser, whose other `parts` are given."""
        meta = {name: getattr(self, name) for name in ("system", "options", "beam", "single_root")}
        meta |= {"lead": self.lead} if self.beam > 1 and self.lead < math.inf else {}
        return Component(kind, meta, parts=parts | ({"lowering": self.lowering.component()} if self.lowering else {}))

    def transitions(self) -> System:
        return SYSTEMS[self.system].system(**self.options)

    def run(self, moves: Scorer, labeller: Labeller, words: Words) -> GreedyRun | BeamRun:
        parts = self.transitions(), moves, labeller, words
        if self.beam == 1:
            return GreedyRun(*parts, single_root=self.single_root)
        return BeamRun(*parts, single_root=self.single_root, width=self.beam, lead=self.lead)

    def parse(self, moves: Scorer, labeller: Labeller, label_names: list[str], words: Words) -> Parse:
        heads, labels = self.directed(*self.run(moves, labeller, words).parse(), words.starts)
        parse = Parse(heads, labels, label_names)
        return self.lowering.lower(parse, words.starts, single_root=self.single_root) if self.lowering else parse

    def directed(self, heads: Values, labels: Values, starts: Values) -> tuple[Values, Values]:
        """Turns trees from the text's direction into the parser's, and back."""
        if not self.is_mirrored:
            return heads, labels
        lengths, order = np.diff(starts), mirrored_words(starts)
        return np.where(heads, np.repeat(lengths + 1, lengths) - heads, 0)[order], labels[order]


def mirrored_words(starts: Values) -> NDArray[np.intp]:
    """For each word, the one in its place when each sentence is read backwards."""
    order: NDArray[np.intp] = np.repeat(starts[:-1] + starts[1:] - 1, np.diff(starts)) - np.arange(starts[-1])
    return order
