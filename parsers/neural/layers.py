"""Dense layers as a model stores them, and chains of them as they run."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.dense import FloatDense
from arcwise._core.scoring.layers import LARGEST_WEIGHT, Dense
from arcwise.system.storage import Component

type Arrays = dict[str, NDArray[Any]]
type Floats = NDArray[np.float32]

ZERO = 128  # values from -1 to 1 are bytes, and this one stands for 0
STEPS = 127  # from 0 to 1
SLOPE = 0.1  # of the leaky ReLU below zero


def quantise(weight: Floats, bias: Floats) -> Arrays:
    """`weight` is [output, input], as in PyTorch, and is stored the other way round."""
    scale = np.maximum(np.abs(weight).max(axis=1), 1e-8) / LARGEST_WEIGHT
    rounded = np.ascontiguousarray(np.rint(weight.T / scale), np.int8)
    return {"weight": rounded, "scale": scale.astype(np.float32), "bias": bias.copy()}


def store_dense(weight: Floats, bias: Floats, *, is_exact: bool) -> Component:
    arrays = {"weight": np.ascontiguousarray(weight.T), "bias": bias.copy()} if is_exact else quantise(weight, bias)
    return Component("dense", {"rectified": False}, arrays)


def weights_of(layer: Component) -> tuple[Floats, Floats]:
    """Undoes `store_dense`, as nearly as can be."""
    bias = layer.array("bias", np.float32, None)
    if "scale" not in layer.arrays:
        return layer.array("weight", np.float32, None, len(bias)).T, bias
    return (layer.array("weight", np.int8, None, len(bias)) * layer.array("scale", np.float32, len(bias))).T, bias


def load_dense(layer: Component) -> Dense | FloatDense:
    bias, slope = layer.array("bias", np.float32, None), SLOPE if layer.get("rectified", bool) else 1
    if "scale" not in layer.arrays:
        return FloatDense(layer.array("weight", np.float32, None, len(bias)), bias, slope)
    weight, scale = layer.array("weight", np.int8, None, len(bias)), layer.array("scale", np.float32, len(bias))
    return Dense(weight, scale, bias, slope)


def store_chain(layers: Sequence[Component]) -> Component:
    return Component("chain", parts={str(number): layer for number, layer in enumerate(layers)})


class Chain:
    def __init__(self, component: Component) -> None:
        self.layers = [load_dense(layer) for layer in component.parts.values()]

    def __call__(self, values: NDArray[Any]) -> Floats:
        for layer in self.layers:
            values = layer(values)
        return values
