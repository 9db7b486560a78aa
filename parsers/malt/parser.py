"""The transition parser."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from arcwise._core.beam import BeamRun
from arcwise._core.greedy import GreedyRun
from arcwise._core.transitions import System
from arcwise._core.words import Words
from arcwise.errors import UsageError
from arcwise.features import scopes
from arcwise.features.lexicon import Lexicon
from arcwise.features.linear import Linear
from arcwise.labels import LabelModel
from arcwise.malt.systems import SYSTEMS
from arcwise.parser import BEST_TREE, Parse, Request
from arcwise.storage import Component

if TYPE_CHECKING:
    from arcwise.malt.pseudo_projective import Lowering

Values = NDArray[np.int32]


@dataclass(frozen=True)
class MaltParser:
    lexicon: Lexicon
    moves: Linear
    labels: LabelModel
    lowering: "Lowering | None"
    system: str
    options: dict[str, bool]  # of the system
    beam: int
    single_root: bool

    def transitions(self) -> System:
        return SYSTEMS[self.system].system(**self.options)

    def run(self, words: Words) -> GreedyRun | BeamRun:
        parts = self.transitions(), self.moves.scorer, self.labels.kernel, words
        if self.beam == 1:
            return GreedyRun(*parts, single_root=self.single_root)
        return BeamRun(*parts, single_root=self.single_root, width=self.beam)

    def parse(self, words: Words, request: Request = BEST_TREE) -> Parse:
        if not request.is_plain:
            raise UsageError(
                "--confidence, --k-best and --keep-arcs need a graph parser, and this is a transition parser; "
                "train one with `arcwise mst train`"
            )
        heads, labels = self.run(words).parse()
        if self.lexicon.is_mirrored:
            heads, labels = mirror(heads, labels, words.starts)
        parse = Parse(heads, labels, self.labels.names)
        return self.lowering.lower(parse, words.starts, single_root=self.single_root) if self.lowering else parse

    def component(self) -> Component:
        meta = {name: getattr(self, name) for name in ("system", "options", "beam", "single_root")}
        parts = {name: getattr(self, name) for name in ("lexicon", "moves", "labels", "lowering")}
        return Component("malt", meta, parts={name: part.component() for name, part in parts.items() if part})


def mirror(heads: Values, labels: Values, starts: Values) -> tuple[Values, Values]:
    """The same trees with each sentence's words in reverse."""
    lengths = np.diff(starts)
    order = np.repeat(starts[:-1] + starts[1:] - 1, lengths) - np.arange(len(heads))
    return np.where(heads, np.repeat(lengths + 1, lengths) - heads, 0)[order], labels[order]


def load(component: Component) -> MaltParser:
    lexicon = Lexicon.load(component.parts["lexicon"])
    n_moves = SYSTEMS[component.meta["system"]].system().n_moves
    moves = Linear.load(component.parts["moves"], scopes.MOVE, lexicon, n_moves)
    labels = LabelModel.load(component.parts["labels"], scopes.MOVE_LABEL, lexicon)
    lowering = None
    if "lowering" in component.parts:
        from arcwise.malt.pseudo_projective import Lowering

        lowering = Lowering.load(component.parts["lowering"], len(labels.names))
    return MaltParser(lexicon, moves, labels, lowering, **component.meta)
