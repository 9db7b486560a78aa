"""The transition parser with a network (Kiperwasser and Goldberg 2016)."""

from dataclasses import dataclass

from arcwise._core.words import Words
from arcwise.features import scopes
from arcwise.features.lexicon import Lexicon
from arcwise.label_set import LabelSet
from arcwise.malt.search import Search, require_plain
from arcwise.neural.dense import SlotModel
from arcwise.neural.runtime import Runtime
from arcwise.parser import BEST_TREE, Parse, Request
from arcwise.storage import Component


@dataclass(frozen=True)
class TransitionNetwork:
    lexicon: Lexicon
    network: Runtime
    move_model: SlotModel
    label_model: SlotModel
    labels: LabelSet
    search: Search

    @property
    def single_root(self) -> bool:
        return self.search.single_root

    def parse(self, words: Words, request: Request = BEST_TREE) -> Parse:
        require_plain(request)
        vectors = self.network.vectors(words)
        labeller = self.labels.labeller(self.label_model.scorer(words, vectors, is_wide=True))
        return self.search.parse(self.move_model.scorer(words, vectors), labeller, self.labels.names, words)

    def component(self) -> Component:
        parts = {name: getattr(self, name).component() for name in ("lexicon", "move_model", "label_model", "labels")}
        return self.search.component("malt", parts | {"network": self.network.component})


def load(component: Component) -> TransitionNetwork:
    parts = component.parts
    lexicon, labels = Lexicon.load(parts["lexicon"]), LabelSet.load(parts["labels"])
    search = Search.load(component, len(labels.names), is_mirrored=lexicon.is_mirrored)
    move_model = SlotModel.load("moves", parts["move_model"], scopes.MOVE, lexicon, search.transitions().n_moves)
    label_model = SlotModel.load("labels", parts["label_model"], scopes.MOVE_LABEL, lexicon, len(labels.names))
    network = Runtime(parts["network"], lexicon, move_model.slots.projections + label_model.slots.projections)
    return TransitionNetwork(lexicon, network, move_model, label_model, labels, search)
