"""The transition parser."""

from dataclasses import dataclass

from arcwise._core.greedy import GreedyRun
from arcwise._core.transitions import ArcHybridSwap, System
from arcwise._core.words import Words
from arcwise.features import scopes
from arcwise.features.lexicon import Lexicon
from arcwise.features.linear import Linear
from arcwise.labels import LabelModel
from arcwise.parser import Parse
from arcwise.storage import Component

SYSTEMS: dict[str, type[System]] = {"arc-hybrid-swap": ArcHybridSwap}


@dataclass(frozen=True)
class MaltParser:
    lexicon: Lexicon
    moves: Linear
    labels: LabelModel
    system: str
    single_root: bool

    def run(self, words: Words) -> GreedyRun:
        system = SYSTEMS[self.system]()
        return GreedyRun(system, self.moves.scorer, self.labels.kernel, words, single_root=self.single_root)

    def parse(self, words: Words) -> Parse:
        return Parse(*self.run(words).parse(), self.labels.names)

    def component(self) -> Component:
        parts = {
            "lexicon": self.lexicon.component(),
            "moves": self.moves.component(),
            "labels": self.labels.component(),
        }
        return Component("malt", {"system": self.system, "single_root": self.single_root}, parts=parts)


def load(component: Component) -> MaltParser:
    lexicon = Lexicon.load(component.parts["lexicon"])
    n_moves = SYSTEMS[component.meta["system"]]().n_moves
    moves = Linear.load(component.parts["moves"], scopes.MOVE, lexicon, n_moves)
    labels = LabelModel.load(component.parts["labels"], scopes.MOVE_LABEL, lexicon)
    return MaltParser(lexicon, moves, labels, **component.meta)
