"""The graph parser with a network's scores: biaffine ones for arcs, and one hidden layer for labels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arcwise._core.decode.factors import Kind
from arcwise._core.graph.part_scoring import LinearScoring
from arcwise._core.graph.pruner import Pruner
from arcwise._core.scoring.dense import ArcScorer, SlotScorer
from arcwise._core.scoring.program import Program
from arcwise._core.scoring.words import Words
from arcwise.features import Layout, Lexicon
from arcwise.mst.calibration import Calibration
from arcwise.mst.parser import Bound, GraphParser, load_decoding
from arcwise.mst.search import Search
from arcwise.neural.network_parser import NetworkParser
from arcwise.neural.runtime import Runtime
from arcwise.pipeline import Request
from arcwise.syntax.label_set import LabelSet
from arcwise.system.storage import Component

PROJECTIONS = ("arc_heads", "arc_deps", "label_heads", "label_deps")


@dataclass(frozen=True)
class NeuralGraphParser(NetworkParser, GraphParser):  # type: ignore[override]
    layout: Layout
    runtime: Runtime
    arrays: dict[str, NDArray[np.float32]]
    labels: LabelSet
    search: Search
    head_calibration: Calibration
    label_calibration: Calibration
    most_heads: int
    threshold: float

    def bind(self, words: Words, request: Request) -> Bound:
        vectors, arrays, labels = self.runtime.vectors(words, request.device), self.arrays, self.labels
        arcs = ArcScorer(words, vectors["arc_heads"], vectors["arc_deps"], arrays["by_distance"])
        run = self.search.run(LinearScoring(Pruner(arcs, words, self.most_heads, self.threshold), {Kind.ARCS: arcs}))
        (head_term, head_factor), (dep_term, dep_factor) = (
            np.hsplit(vectors[name], 2) for name in ("label_heads", "label_deps")
        )
        scorer = SlotScorer(
            words,
            Program([], []),
            [(0, head_term), (1, dep_term)],
            arrays["label_weights"],
            arrays["label_bias"],
            products=[((0, head_factor), (1, dep_factor))],
            is_wide=True,
        )
        return Bound(run, labels.labeller(scorer), labels.names, self.tag_vectors(words, vectors))

    def component(self) -> Component:
        parts = {"lexicon": self.layout.lexicon.component(), "labels": self.labels.component()}
        return Component("mst", self.decoding_meta(), dict(self.arrays), parts | {"network": self.runtime.component})


def load(component: Component) -> NeuralGraphParser:
    layout, labels = Layout(Lexicon.load(component.part("lexicon"))), LabelSet.load(component.part("labels"))
    runtime = Runtime(component.part("network"), layout, PROJECTIONS)
    shapes: dict[str, list[int | None]] = {
        "by_distance": [None],
        "label_weights": [None, len(labels.names)],
        "label_bias": [len(labels.names)],
    }
    arrays = {name: component.array(name, np.float32, *shape) for name, shape in shapes.items()}
    return NeuralGraphParser(layout, runtime, arrays, labels, *load_decoding(component))
