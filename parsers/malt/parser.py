"""The transition parser with linear models."""

from dataclasses import dataclass

from arcwise._core.scoring.words import Words
from arcwise.features import Layout, Lexicon, Linear, scopes
from arcwise.malt.search import Search
from arcwise.pipeline import PLAIN, Request
from arcwise.syntax.linear_labeller import LabelModel
from arcwise.syntax.parser import Heads, Parser
from arcwise.system.storage import Component
from arcwise.treebank import Parse


@dataclass(frozen=True)
class MaltParser(Parser):
    layout: Layout
    moves: Linear
    labels: LabelModel
    search: Search

    @property
    def single_root(self) -> bool:
        return self.search.single_root

    def parse(self, words: Words, request: Request = PLAIN, forced_heads: Heads | None = None) -> Parse:
        return self.search.parse(self.moves.chooser(), self.labels.kernel, self.labels.names, words)

    def component(self) -> Component:
        parts: dict[str, Lexicon | Linear | LabelModel] = {
            "lexicon": self.layout.lexicon,
            "moves": self.moves,
            "labels": self.labels,
        }
        return self.search.component("malt", {name: part.component() for name, part in parts.items()})


def load(component: Component) -> MaltParser:
    layout = Layout(Lexicon.load(component.part("lexicon")))
    labels = LabelModel.stored(component.part("labels"), scopes.MOVE_LABEL, layout)
    search = Search.load(component, len(labels.names), is_mirrored=layout.lexicon.is_mirrored)
    moves = Linear.load(component.part("moves"), scopes.MOVE, layout, search.transitions().n_moves)
    return MaltParser(layout, moves, labels, search)
