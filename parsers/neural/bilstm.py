"""Runs a trained BiLSTM, in int8."""

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.embedding import add_rows
from arcwise._core.scoring.layers import Lstm
from arcwise._core.scoring.words import Words
from arcwise.features import Layout
from arcwise.neural.inputs import Inputs
from arcwise.system.storage import Component

N_GATES = 4


class BiLstm:
    """Its numbered parts are each layer's forward and backward LSTM, as a dense layer over the input and the state."""

    dtype: type = np.uint8

    def __init__(self, component: Component, layout: Layout) -> None:
        self.inputs = Inputs.load(component, layout)
        self.table = component.array("embeddings", np.int8, len(self.inputs.keys) + 1, None)
        self.n_bare = self.table.shape[1] * self.inputs.are_for_tags
        lstms = [_load(part, is_backward=number % 2 == 1) for number, part in enumerate(layers_of(component))]
        self.layers = list(zip(lstms[::2], lstms[1::2], strict=True))

    def encode(self, words: Words) -> NDArray[np.uint8]:
        values = embedded = add_rows(self.table, self.inputs.rows(words))
        for forward, backward in self.layers:
            states = np.empty((len(values), forward.n_units + backward.n_units), np.uint8)
            forward(values, words.starts, states[:, : forward.n_units])
            backward(values, words.starts, states[:, forward.n_units :])
            values = states
        return np.hstack([values, embedded]) if self.n_bare else values


def layers_of(component: Component) -> list[Component]:
    return [part for name, part in component.parts.items() if name.isdecimal()]


def _load(layer: Component, *, is_backward: bool) -> Lstm:
    weight = layer.array("weight", np.int8, None, None)
    scale, bias = (layer.array(name, np.float32, weight.shape[1]).reshape(N_GATES, -1) for name in ("scale", "bias"))
    return Lstm(weight.reshape(len(weight), N_GATES, -1), scale, bias, is_backward)
