"""Runs a stored graph with ONNX Runtime.

A node is [operator, inputs, outputs, attributes]. It is a standard operator with plain attributes, or `Dense`, which
names one of the stored layers. So a graph has no loops, and reaches neither files nor code.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import onnxruntime
import xxhash
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from arcwise.errors import ModelError
from arcwise.neural.layers import STEPS, ZERO, Floats
from arcwise.system.storage import Component

OPSET = 20
DENSE = "Dense"
PIECES, EMBEDDED, ENCODED = "pieces", "embedded", "encoded"  # a graph's two inputs, and its output
_MICROSOFT = "com.microsoft"
_IR_VERSION = 9
_LARGEST_SHARED = 1 << 16  # bytes of a constant that may well occur again


class _Builder:
    """Equal nodes are made once, so that layers with one input share its rounding."""

    def __init__(self) -> None:
        inputs = [(PIECES, TensorProto.INT64, [None] * 2), (EMBEDDED, TensorProto.FLOAT, [None] * 3)]
        graph = helper.make_graph(
            [],
            "arcwise",
            [helper.make_tensor_value_info(*own) for own in inputs],
            [helper.make_tensor_value_info(ENCODED, TensorProto.FLOAT, None)],
        )
        versions = [helper.make_opsetid("", OPSET), helper.make_opsetid(_MICROSOFT, 1)]
        self.model = helper.make_model(graph, opset_imports=versions, ir_version=_IR_VERSION)
        self._names: dict[object, str] = {}

    def constant(self, array: NDArray[Any], name: str = "") -> str:
        is_small = array.nbytes <= _LARGEST_SHARED and not name
        key = (array.dtype, array.shape, xxhash.xxh3_128_digest(array.tobytes())) if is_small else len(self._names)
        if key not in self._names:
            self._names[key] = name or f"constant {len(self._names)}"
            self.model.graph.initializer.append(numpy_helper.from_array(array, self._names[key]))
        return self._names[key]

    def node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [own if isinstance(own, str) else self.constant(own) for own in inputs]
        if (key := (operator, *names, *attributes.items())) not in self._names:
            self._names[key] = f"value {len(self._names)}"
            self.model.graph.node.append(helper.make_node(operator, names, [self._names[key]], **attributes))
        return self._names[key]

    def dense(self, rows: str, layer: Component) -> str:
        """No row's rounding depends on another's, or a sentence's neighbours could change its tree."""
        node, arrays, bias = self.node, layer.arrays, layer.array("bias", np.float32, None)
        if "scale" not in arrays:
            return node("Add", node("MatMul", rows, layer.array("weight", np.float32, None, len(bias))), bias)
        weight, scale = layer.array("weight", np.int8, None, len(bias)), layer.array("scale", np.float32, len(bias))

        def multiply(values: str, step: float, zero: int, *bias: Floats) -> str:
            unit = np.array(step, np.float32), np.array(zero, np.uint8)
            inputs = weight, unit[0], scale, unit[1], np.zeros(len(scale), np.int8), *bias
            return node("MatMulIntegerToFloat", node("QuantizeLinear", values, *unit), *inputs, domain=_MICROSOFT)

        if "gain" not in arrays:  # each row has its own range
            largest = node("Max", node("ReduceMax", node("Abs", rows), np.array([-1])), np.array(1e-6, np.float32))
            return node("Add", node("Mul", multiply(node("Div", rows, largest), 1 / STEPS, ZERO), largest), bias)
        scaled = node("Mul", rows, layer.array("gain", np.float32, len(weight)))
        product = multiply(scaled, 1, layer.get("zero", int), bias)
        if "kept" not in arrays:
            return product
        kept = layer.array("kept", np.int32, None)
        exact = node(
            "MatMul", node("Gather", rows, kept, axis=-1), layer.array("kept_weight", np.float32, len(kept), len(bias))
        )
        return node("Add", product, exact)


def compile_graph(
    graph: Component, weights: Mapping[str, NDArray[Any]], layers: Component
) -> Callable[[NDArray[np.int64], Floats], Floats]:
    """A function of the pieces and their embeddings. It runs on its caller's thread, on several at once if need be."""
    builder, options = _Builder(), onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level, options.enable_mem_pattern = 1, 4, False
    try:
        nodes = graph.get("nodes", list[Any])
        used = {name for _, inputs, _, _ in nodes for name in inputs}
        for name, array in {**weights, **graph.arrays}.items():
            if name in used:
                builder.constant(array, name)
        for operator, inputs, outputs, attributes in nodes:
            if operator == DENSE:
                operator, inputs, attributes = (
                    "Identity",
                    [builder.dense(inputs[0], layers.part(attributes["name"]))],
                    {},
                )
            node = helper.make_node(operator, inputs, outputs)
            for name, value in attributes.items():
                value = numpy_helper.from_array(graph.arrays[value["array"]]) if isinstance(value, dict) else value
                node.attribute.append(helper.make_attribute(name, value))
            builder.model.graph.node.append(node)
        model = builder.model.SerializeToString()
        del builder
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # the libraries raise many kinds, with no common base
        raise ValueError(f"its graph cannot be run: {str(error).strip().splitlines()[0][:200]}") from error

    def run(pieces: NDArray[np.int64], embedded: Floats) -> Floats:
        try:
            encoded: Floats = session.run([ENCODED], {PIECES: pieces, EMBEDDED: embedded})[0]
        except Exception as error:
            raise ModelError(f"the model's encoder failed: {str(error).strip().splitlines()[0][:200]}") from error
        return encoded

    return run
