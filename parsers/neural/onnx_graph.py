"""Builds ONNX graphs around stored weights. A model file holds no graph, so it cannot say what is run."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arcwise.neural import onnx_messages
from arcwise.neural.extras import require_parsing
from arcwise.system.storage import Component

Arrays: TypeAlias = dict[str, NDArray[Any]]
Run: TypeAlias = Callable[..., list[NDArray[Any]]]

ZERO = np.array(128, np.uint8)  # activations are bytes, and this one stands for 0
STEP = np.array(1 / 127, np.float32)  # between two bytes, for activations from -1 to 1
LARGEST_WEIGHT = 64  # beyond it, CPUs without VNNI saturate their sums, and so would parse differently
SLOPE = 0.1  # of the leaky ReLU below zero


def quantise(name: str, weight: NDArray[np.float32], bias: NDArray[np.float32]) -> Arrays:
    """A layer whose `weight` is [output, input], as `Graph.dense` reads it."""
    scale = np.maximum(np.abs(weight).max(axis=1), 1e-8) / LARGEST_WEIGHT
    rounded = np.ascontiguousarray(np.rint(weight.T / scale), np.int8)
    return {f"{name}.weight": rounded, f"{name}.scale": scale.astype(np.float32), f"{name}.bias": bias.copy()}


class Graph:
    """Values are known by their names; an array among a node's inputs becomes a constant."""

    def __init__(self, stored: Component) -> None:
        self.stored = stored
        self._inputs: list[bytes] = []
        self._nodes: list[bytes] = []
        self._constants: list[bytes] = []

    def input(self, dtype: type, *shape: int | None) -> str:
        name = f"input{len(self._inputs)}"
        self._inputs.append(onnx_messages.graph_input(name, dtype, shape))
        return name

    def node(self, operator: str, *inputs: str | NDArray[Any], domain: str = "", **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"value{len(self._nodes)}"
        self._nodes.append(onnx_messages.node(operator, domain, names, output, attributes))
        return output

    def to_bytes(self, values: str) -> str:
        """For values from -1 to 1. The range is fixed, so no row depends on another."""
        return self.node("QuantizeLinear", values, STEP, ZERO)

    def dense(self, name: str, row_bytes: str, n_inputs: int, n_outputs: int | None = None, bias: bool = True) -> str:
        weight = self.stored.array(f"{name}.weight", np.int8, n_inputs, n_outputs)
        scale, offset = (self.floats(f"{name}.{part}", weight.shape[1]) for part in ("scale", "bias"))
        inputs: list[NDArray[Any]] = [weight, STEP, scale, ZERO, np.zeros(len(scale), np.int8), *[offset] * bias]
        return self.node("MatMulIntegerToFloat", row_bytes, *inputs, domain="com.microsoft")

    def dense_from_floats(self, name: str, rows: str, n_inputs: int, n_outputs: int | None = None) -> str:
        """For values of any size: each row is scaled by its own range."""
        largest = self.node("ReduceMax", self.node("Abs", rows), axes=[-1])
        largest = self.node("Max", largest, np.array(1e-6, np.float32))
        product = self.dense(name, self.to_bytes(self.node("Div", rows, largest)), n_inputs, n_outputs, bias=False)
        return self.node("Add", self.node("Mul", product, largest), self.floats(f"{name}.bias", None))

    def floats(self, name: str, *shape: int | None) -> NDArray[np.float32]:
        return self.stored.array(name, np.float32, *shape)

    def compile(self, *outputs: str) -> Run:
        """A function from the inputs to `outputs`, which runs on its caller's thread, on several at once if need be."""
        require_parsing()
        import onnxruntime

        graph = onnx_messages.graph(self._nodes, self._constants, self._inputs, outputs)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level, options.enable_mem_pattern = 1, 4, False
        model = onnx_messages.model(graph, {"": 17, "com.microsoft": 1})
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        names, wanted = [value.name for value in session.get_inputs()], list(outputs)
        return lambda *values: session.run(wanted, dict(zip(names, values, strict=True)))

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(onnx_messages.tensor(name, array))
        return name
