"""The graph parser with a network's scores: biaffine ones for arcs, and one hidden layer for labels."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arcwise._core.decode.factors import Kind
from arcwise._core.graph.part_scoring import LinearScoring
from arcwise._core.graph.pruner import Pruner
from arcwise._core.scoring.dense import ArcScorer, SlotScorer
from arcwise._core.scoring.program import Program
from arcwise._core.scoring.words import Words
from arcwise.features import WHOLE_FIELDS, Layout, Lexicon
from arcwise.mst.calibration import Calibration
from arcwise.mst.parser import Bound, GraphParser, load_decoding
from arcwise.mst.search import Search
from arcwise.neural.runtime import Runtime
from arcwise.syntax.label_set import LabelSet
from arcwise.system.storage import Component
from arcwise.treebank import Field, Strings, checked_cells

PROJECTIONS = ("arc_heads", "arc_deps", "label_heads", "label_deps")


@dataclass(frozen=True)
class NeuralGraphParser(GraphParser):
    layout: Layout
    runtime: Runtime
    arrays: dict[str, NDArray[np.float32]]
    labels: LabelSet
    tags: dict[str, list[str]]  # of each column that it predicts
    search: Search
    head_calibration: Calibration
    label_calibration: Calibration
    most_heads: int
    threshold: float

    @property
    def abilities(self) -> Collection[str]:  # type: ignore[override]
        return [*GraphParser.abilities, "retag"] if self.tags else GraphParser.abilities

    @property
    def writes(self) -> Collection[Field]:
        return [*(WHOLE_FIELDS[name] for name in self.tags), Field.HEAD, Field.DEPREL]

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
        meta = self.decoding_meta() | {"tags": self.tags}
        parts = {"lexicon": self.layout.lexicon.component(), "labels": self.labels.component()}
        return Component("mst", meta, dict(self.arrays), parts | {"network": self.runtime.component})


def load(component: Component) -> NeuralGraphParser:
    layout, labels = Layout(Lexicon.load(component.part("lexicon"))), LabelSet.load(component.part("labels"))
    tags = {name: checked_cells(names) for name, names in component.get("tags", dict[str, list[str]]).items()}
    runtime = Runtime(component.part("network"), layout, [*PROJECTIONS, *tags])
    if any(name not in WHOLE_FIELDS or runtime.widths[name] != len(tags[name]) for name in tags):
        raise ValueError("the tags do not fit their weights")
    shapes: dict[str, list[int | None]] = {
        "by_distance": [None],
        "label_weights": [None, len(labels.names)],
        "label_bias": [len(labels.names)],
    }
    arrays = {name: component.array(name, np.float32, *shape) for name, shape in shapes.items()}
    return NeuralGraphParser(layout, runtime, arrays, labels, tags, *load_decoding(component))
