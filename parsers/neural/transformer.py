"""Runs a fine-tuned encoder of the BERT family, in int8."""

import math

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from arcwise._core.scoring.words import Words
from arcwise.neural.onnx_graph import Graph
from arcwise.neural.pieces import Cutter
from arcwise.system.storage import Component

LONGEST_WINDOW = 256  # pieces; attention costs the square of it
PIECES_AT_ONCE = 512


class Transformer:
    """Only windows of the same length run together, and each piece has its own int8 range: padding would change the
    order of sums, and a shared range the rounding, so either would let a sentence's neighbours change its tree.
    """

    dtype: type = np.float32

    def __init__(self, component: Component) -> None:
        arrays = component.arrays
        self.table = component.array("pieces", np.int8, None, None)
        self.width, self.n_heads, self.epsilon = (
            self.table.shape[1],
            component.get("heads", int),
            component.get("epsilon", float),
        )
        self.scales = component.array("pieces.scale", np.float32, len(self.table), 1)
        self.positions = component.array("positions", np.float32, None, self.width)
        try:
            tokenizer = Tokenizer.from_str(component.array("tokenizer", np.uint8, None).tobytes().decode())
        except Exception as error:  # the library raises nothing more specific
            raise ValueError("the tokenizer is damaged") from error
        tokenizer.no_padding()
        opening, closing, unknown = (
            piece for piece in component.get("special", list[int]) if 0 <= piece < len(self.table)
        )
        self.cutter = Cutter(tokenizer, opening, closing, unknown, len(self.positions))
        if self.n_heads not in range(1, self.width + 1) or self.width % self.n_heads or not 0 < self.epsilon < 1:
            raise ValueError("impossible attention")
        if not 4 <= self.cutter.window <= LONGEST_WINDOW:
            raise ValueError("impossible window")
        graph = Graph(component)
        values, layer = self._normalise(graph, "norm", graph.input(np.float32, None, None, self.width)), 0
        while f"{layer}.query.bias" in arrays:
            values, layer = self._feed(graph, layer, self._attend(graph, layer, values)), layer + 1
        self._run = graph.compile(values)

    def encode(self, words: Words) -> NDArray[np.float32]:
        windows = self.cutter.cut(words)
        sizes = windows.lengths + 2
        firsts = sizes.cumsum() - sizes
        encoded = np.empty((sizes.sum(), self.width), np.float32)
        for size in np.unique(sizes).tolist():
            alike = np.flatnonzero(sizes == size)
            for chosen in np.array_split(alike, math.ceil(len(alike) * size / PIECES_AT_ONCE)):
                pieces = self.cutter.padded(windows, chosen).clip(0, len(self.table) - 1)
                embedded = self.table[pieces] * self.scales[pieces] + self.positions[:size]
                encoded[firsts[chosen, None] + np.arange(size)] = self._run(embedded)[0]
        first, last = (firsts[windows.owners] + windows.places).T
        return np.asarray((encoded[first] + encoded[last]) / 2)

    def _attend(self, graph: Graph, layer: int, values: str) -> str:
        node, size = graph.node, self.width // int(self.n_heads)

        def by_head(name: str, order: list[int]) -> str:
            rows = graph.dense_from_floats(f"{layer}.{name}", values, self.width, self.width)
            return node("Transpose", node("Reshape", rows, np.array([0, 0, -1, size], np.int64)), perm=order)

        scores = node("MatMul", by_head("query", [0, 2, 1, 3]), by_head("key", [0, 2, 3, 1]))
        shares = node("Softmax", node("Mul", scores, np.array(size**-0.5, np.float32)))
        mixed = node("Transpose", node("MatMul", shares, by_head("value", [0, 2, 1, 3])), perm=[0, 2, 1, 3])
        return self._add(
            graph, f"{layer}.mix", node("Reshape", mixed, np.array([0, 0, -1], np.int64)), self.width, values
        )

    def _feed(self, graph: Graph, layer: int, values: str) -> str:
        wide = graph.node("Gelu", graph.dense_from_floats(f"{layer}.widen", values, self.width), domain="com.microsoft")
        return self._add(graph, f"{layer}.narrow", wide, len(graph.floats(f"{layer}.widen.bias", None)), values)

    def _add(self, graph: Graph, name: str, values: str, width: int, residual: str) -> str:
        total = graph.node("Add", graph.dense_from_floats(name, values, width, self.width), residual)
        return self._normalise(graph, f"{name}.norm", total)

    def _normalise(self, graph: Graph, name: str, values: str) -> str:
        gain, bias = (graph.floats(f"{name}.{part}", self.width) for part in ("gain", "bias"))
        return graph.node("LayerNormalization", values, gain, bias, epsilon=self.epsilon)
