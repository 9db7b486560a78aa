"""The transition parser with linear models."""

from dataclasses import dataclass

from arcwise._core.words import Words
from arcwise.features import scopes
from arcwise.features.lexicon import Lexicon
from arcwise.features.linear import Linear
from arcwise.labels import LabelModel
from arcwise.malt.search import Search, require_plain
from arcwise.parser import BEST_TREE, Parse, Request
from arcwise.storage import Component


@dataclass(frozen=True)
class MaltParser:
    lexicon: Lexicon
    moves: Linear
    labels: LabelModel
    search: Search

    @property
    def single_root(self) -> bool:
        return self.search.single_root

    def parse(self, words: Words, request: Request = BEST_TREE) -> Parse:
        require_plain(request)
        return self.search.parse(self.moves.scorer, self.labels.kernel, self.labels.names, words)

    def component(self) -> Component:
        parts = {name: getattr(self, name).component() for name in ("lexicon", "moves", "labels")}
        return self.search.component("malt", parts)


def load(component: Component) -> MaltParser:
    lexicon = Lexicon.load(component.parts["lexicon"])
    labels = LabelModel.stored(component.parts["labels"], scopes.MOVE_LABEL, lexicon)
    search = Search.load(component, len(labels.names), is_mirrored=lexicon.is_mirrored)
    moves = Linear.load(component.parts["moves"], scopes.MOVE, lexicon, search.transitions().n_moves)
    return MaltParser(lexicon, moves, labels, search)
