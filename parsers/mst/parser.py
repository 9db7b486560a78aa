"""The graph parser."""

from dataclasses import dataclass

import numpy as np

from arcwise._core.eisner import Eisner
from arcwise._core.graph import GraphRun
from arcwise._core.pruner import LONG, Pruner
from arcwise._core.spanning import ChuLiuEdmonds
from arcwise._core.words import Words
from arcwise.features import scopes
from arcwise.features.lexicon import Lexicon
from arcwise.features.linear import Linear
from arcwise.labels import LabelModel
from arcwise.parser import Parse
from arcwise.storage import Component


@dataclass(frozen=True)
class MstParser:
    lexicon: Lexicon
    pruner: Linear
    arcs: Linear
    labels: LabelModel
    most_heads: int
    threshold: float
    decoder: str
    single_root: bool

    def prune(self, words: Words) -> Pruner:
        return Pruner(self.pruner.scorer, words, self.most_heads, self.threshold)

    def run(self, words: Words) -> GraphRun:
        decoder = Eisner(LONG) if self.decoder == "eisner" else ChuLiuEdmonds()
        return GraphRun(self.prune(words), self.arcs.scorer, decoder, single_root=self.single_root)

    def parse(self, words: Words) -> Parse:
        heads = self.run(words).parse()
        labels = self.labels.kernel.label_trees(words, heads, np.arange(words.n_sentences, dtype=np.int32))
        return Parse(heads, labels, self.labels.names)

    def component(self) -> Component:
        meta = {name: getattr(self, name) for name in ("most_heads", "threshold", "decoder", "single_root")}
        parts = {name: getattr(self, name).component() for name in ("lexicon", "pruner", "arcs", "labels")}
        return Component("mst", meta, parts=parts)


def load(component: Component) -> MstParser:
    lexicon = Lexicon.load(component.parts["lexicon"])
    pruner, arcs = (Linear.load(component.parts[name], scopes.ARC, lexicon, 1) for name in ("pruner", "arcs"))
    labels = LabelModel.load(component.parts["labels"], scopes.TREE_LABEL, lexicon)
    return MstParser(lexicon, pruner, arcs, labels, **component.meta)
