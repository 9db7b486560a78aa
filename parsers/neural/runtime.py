"""A trained network without PyTorch: from words to the vectors that the dense scorers read."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.words import Words
from arcwise.features import Layout
from arcwise.neural.bilstm import BiLstm
from arcwise.neural.extras import require_parsing
from arcwise.neural.onnx_graph import SLOPE, Graph
from arcwise.system.storage import Component
from arcwise.treebank import Field


class Encoder(Protocol):
    width: int
    dtype: type

    def encode(self, words: Words) -> NDArray[Any]:
        """A row for each word."""


class Runtime:
    """Loads what `Network.export` made, to compute the projections called `names`."""

    def __init__(self, component: Component, layout: Layout, names: Sequence[str]) -> None:
        self.component, self.names = component, list(names)
        self.encoder = _load_encoder(component.part("encoder"), layout)
        self.markers = component.array("markers", self.encoder.dtype, 2, self.encoder.width)
        self.widths: dict[str, int] = {}
        graph = Graph(component)
        encoded = graph.input(self.encoder.dtype, None, self.encoder.width)
        self._project = graph.compile(*(self._projection(graph, name, encoded) for name in names))

    def vectors(self, words: Words) -> dict[str, NDArray[np.float32]]:
        """For each projection, a row for each row of `words.table`. Safe to call from several threads at once."""
        if not words.n_sentences:
            return {name: np.zeros((0, width), np.float32) for name, width in self.widths.items()}
        tokens: NDArray[Any] = np.empty((len(words.table), self.encoder.width), self.encoder.dtype)
        tokens[words.word_tokens()] = self.encoder.encode(words)
        firsts = words.starts[:-1] + 2 * np.arange(words.n_sentences)
        tokens[firsts], tokens[firsts + 1] = self.markers
        return dict(zip(self.names, self._project(tokens), strict=True))

    def _projection(self, graph: Graph, name: str, encoded: str) -> str:
        dense = graph.dense if self.encoder.dtype is np.uint8 else graph.dense_from_floats
        values, width = dense(name, encoded, self.encoder.width), len(graph.floats(f"{name}.bias", None))
        if f"{name}.second.weight" in graph.stored.arrays:
            weight = graph.floats(f"{name}.second.weight", width, None)
            width = weight.shape[1]
            hidden = graph.node("LeakyRelu", values, alpha=SLOPE)
            values = graph.node("Gemm", hidden, weight, graph.floats(f"{name}.second.bias", width))
        elif name in self.component.get("rectified", list[str]):
            values = graph.node("LeakyRelu", values, alpha=SLOPE)
        self.widths[name] = width
        return values


def _load_encoder(component: Component, layout: Layout) -> Encoder:
    if component.kind == "bilstm":
        return BiLstm(component, layout)
    require_parsing()
    from arcwise.neural.transformer import Transformer

    layout.column(Field.FORM)
    return Transformer(component)
