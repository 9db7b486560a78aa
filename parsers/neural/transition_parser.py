"""The transition parser with a network (Kiperwasser and Goldberg 2016)."""

from dataclasses import dataclass, replace

from arcwise._core.scoring.words import Words
from arcwise.features import Layout, Lexicon, scopes
from arcwise.malt.search import Search
from arcwise.neural.network_parser import NetworkParser
from arcwise.neural.runtime import Runtime
from arcwise.neural.slot_model import SlotModel
from arcwise.pipeline import PLAIN, Request
from arcwise.syntax.label_set import LabelSet
from arcwise.syntax.parser import Heads
from arcwise.system.storage import Component
from arcwise.treebank import Parse


@dataclass(frozen=True)
class TransitionNetwork(NetworkParser):
    layout: Layout
    runtime: Runtime
    move_model: SlotModel
    label_model: SlotModel
    labels: LabelSet
    search: Search

    @property
    def single_root(self) -> bool:
        return self.search.single_root

    def parse(self, words: Words, request: Request = PLAIN, forced_heads: Heads | None = None) -> Parse:
        vectors = self.runtime.vectors(words, request.device)
        labeller = self.labels.labeller(self.label_model.scorer(words, vectors, is_wide=True))
        parse = self.search.parse(self.move_model.scorer(words, vectors), labeller, self.labels.names, words)
        return replace(parse, vectors=self.tag_vectors(words, vectors))

    def component(self) -> Component:
        parts = {name: getattr(self, name).component() for name in ("move_model", "label_model", "labels")}
        return self.search.component(
            "malt", parts | {"lexicon": self.layout.lexicon.component(), "network": self.runtime.component}
        )


def load(component: Component) -> TransitionNetwork:
    layout, labels = Layout(Lexicon.load(component.part("lexicon"))), LabelSet.load(component.part("labels"))
    search = Search.load(component, len(labels.names), is_mirrored=layout.lexicon.is_mirrored)
    move_model = SlotModel.load(
        "moves", component.part("move_model"), scopes.MOVE, layout, search.transitions().n_moves
    )
    label_model = SlotModel.load("labels", component.part("label_model"), scopes.MOVE_LABEL, layout, len(labels.names))
    network = Runtime(component.part("network"), layout, move_model.slots.projections + label_model.slots.projections)
    return TransitionNetwork(layout, network, move_model, label_model, labels, search)
