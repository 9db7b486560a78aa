"""Runs a trained BiLSTM, in int8."""

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.embedding import add_rows
from arcwise._core.scoring.words import Words
from arcwise.features import Layout
from arcwise.neural.inputs import Inputs
from arcwise.neural.onnx_graph import ZERO, Graph, Run
from arcwise.system.storage import Component

GATES = ("input", "forget", "cell", "output")  # in PyTorch's order
DIRECTIONS = ("forward", "backward")
MOST_SENTENCES = 400  # side by side; more would not fit the CPU's cache


class BiLstm:
    """Takes sentences longest first, one position at a time, so that those still going are the first rows and nothing
    is padded. ONNX Runtime's own int8 LSTM takes its ranges from the whole batch, which would let a sentence's
    neighbours change its tree.
    """

    dtype: type = np.uint8

    def __init__(self, component: Component, layout: Layout) -> None:
        arrays = component.arrays
        self.inputs = Inputs(layout, component.array("keys", np.uint64, None))
        self.table = component.array("embeddings", np.int8, len(self.inputs.keys) + 1, None)
        self.hidden = len(component.array("0.forward.cell.bias", np.float32, None))
        self.width = 2 * self.hidden
        self.layers = [self._step(Graph(component), 0, self.table.shape[1])]
        while f"{len(self.layers)}.forward.cell.bias" in arrays:
            self.layers.append(self._step(Graph(component), len(self.layers), self.width))

    def encode(self, words: Words) -> NDArray[np.uint8]:
        embedded = add_rows(self.table, self.inputs.rows(words))
        result = np.empty((words.n_words, self.width), np.uint8)
        lengths = np.diff(words.starts)
        order = np.argsort(-lengths, kind="stable")
        for start in range(0, len(order), MOST_SENTENCES):
            sentences = order[start : start + MOST_SENTENCES]
            places, ranks = np.nonzero(np.arange(lengths[sentences[0]])[:, None] < lengths[sentences])
            sizes = np.bincount(places)
            firsts = sizes.cumsum() - sizes
            mirrored = firsts[lengths[sentences][ranks] - 1 - places] + ranks
            indices = words.starts[sentences][ranks] + places
            values = embedded.take(indices, axis=0)
            for step in self.layers:
                values = self._run_layer(step, values, mirrored, sizes.tolist())
            result[indices] = values
        return result

    def _run_layer(
        self, step: Run, values: NDArray[np.uint8], mirrored: NDArray[np.intp], sizes: list[int]
    ) -> NDArray[np.uint8]:
        backward = values.take(mirrored, axis=0)
        h = back_h = np.full((sizes[0], self.hidden), ZERO)
        c = back_c = np.zeros(h.shape, np.float32)
        outputs, back_outputs, start = [], [], 0
        for n in sizes:
            rows = slice(start, start + n)
            h, c, back_h, back_c = step(values[rows], h[:n], c[:n], backward[rows], back_h[:n], back_c[:n])
            outputs.append(h)
            back_outputs.append(back_h)
            start += n
        return np.hstack([np.concatenate(outputs), np.concatenate(back_outputs).take(mirrored, axis=0)])

    def _step(self, graph: Graph, layer: int, n_inputs: int) -> Run:
        node, outputs = graph.node, []
        for direction in DIRECTIONS:
            x, h = graph.input(np.uint8, None, n_inputs), graph.input(np.uint8, None, self.hidden)
            c = graph.input(np.float32, None, self.hidden)
            both = node("Concat", x, h, axis=1)
            take, keep, new, show = (
                node(
                    "Tanh" if gate == "cell" else "Sigmoid",
                    graph.dense(f"{layer}.{direction}.{gate}", both, n_inputs + self.hidden, self.hidden),
                )
                for gate in GATES
            )
            c = node("Add", node("Mul", keep, c), node("Mul", take, new))
            outputs += [graph.to_bytes(node("Mul", show, node("Tanh", c))), c]
        return graph.compile(*outputs)
