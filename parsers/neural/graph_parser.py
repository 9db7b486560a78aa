"""The graph parser with a network's scores: biaffine ones for arcs, and one hidden layer for labels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arcwise._core.dense import ArcScorer, SlotScorer
from arcwise._core.factors import Kind
from arcwise._core.program import Program
from arcwise._core.pruner import Pruner
from arcwise._core.scoring import LinearScoring
from arcwise._core.words import Words
from arcwise.features.lexicon import WHOLE_FIELDS, Lexicon
from arcwise.label_set import LabelSet
from arcwise.mst.calibration import Calibration
from arcwise.mst.parser import Bound, GraphParser, load_decoding
from arcwise.mst.search import Search
from arcwise.neural.graph import checked
from arcwise.neural.runtime import Runtime
from arcwise.storage import Component
from arcwise.treebank import Strings

PROJECTIONS = ("arc_heads", "arc_deps", "label_heads", "label_deps")


@dataclass(frozen=True)
class NeuralGraphParser(GraphParser):
    lexicon: Lexicon
    runtime: Runtime
    arrays: dict[str, NDArray[np.float32]]
    labels: LabelSet
    tags: dict[str, list[str]]  # of each column that it predicts
    search: Search
    head_calibration: Calibration
    label_calibration: Calibration
    most_heads: int
    threshold: float

    def bind(self, words: Words) -> Bound:
        vectors, arrays, labels = self.runtime.vectors(words), self.arrays, self.labels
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
        tags = {
            WHOLE_FIELDS[name]: Strings(vectors[name].argmax(axis=1)[words.word_tokens()].astype(np.int32), names)
            for name, names in self.tags.items()
        }
        return Bound(run, labels.labeller(scorer), labels.names, tags)

    def component(self) -> Component:
        meta = self.decoding_meta() | {"most_heads": self.most_heads, "threshold": self.threshold, "tags": self.tags}
        parts = {"lexicon": self.lexicon.component(), "labels": self.labels.component()}
        return Component("mst", meta, dict(self.arrays), parts | {"network": self.runtime.component})


def load(component: Component) -> NeuralGraphParser:
    meta, parts = component.meta, component.parts
    lexicon, labels, tags = Lexicon.load(parts["lexicon"]), LabelSet.load(parts["labels"]), dict(meta["tags"])
    runtime = Runtime(parts["network"], lexicon, [*PROJECTIONS, *tags])
    if any(runtime.widths[name] != len(tags[name]) for name in tags):
        raise ValueError("the tags do not fit their weights")
    shapes: dict[str, list[int | None]] = {
        "by_distance": [None],
        "label_weights": [None, len(labels.names)],
        "label_bias": [len(labels.names)],
    }
    arrays = {name: checked(component.arrays, name, np.float32, *shape) for name, shape in shapes.items()}
    return NeuralGraphParser(
        lexicon, runtime, arrays, labels, tags, *load_decoding(meta), meta["most_heads"], meta["threshold"]
    )
