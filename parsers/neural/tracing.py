"""Turns a Hugging Face encoder into the graph that `onnx_graph` runs, with PyTorch's exporter."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from io import StringIO
from typing import Any

import numpy as np
import torch
import xxhash
from numpy.typing import NDArray
from torch import Tensor, nn

from arcwise.neural.onnx_graph import DENSE, EMBEDDED, ENCODED, OPSET, PIECES
from arcwise.system.storage import Component

_DOMAIN = "arcwise"
_EMBED = "Embed"


def linear_layers(model: nn.Module) -> dict[str, nn.Linear]:
    return {name: module for name, module in model.named_modules() if type(module) is nn.Linear}


class _Traced(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, pieces: Tensor) -> Any:
        return self.model(input_ids=pieces).last_hidden_state


def trace(model: Any, piece: int, longest: int) -> Component:
    """The graph names its weights and holds none, so it stays true as they learn."""
    example = torch.full((3, min(7, longest)), piece)
    sizes = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
    with _as_single_nodes(model), _quietly():
        options: dict[str, Any] = {"input_names": [PIECES], "output_names": [ENCODED], "opset_version": OPSET}
        program = torch.onnx.export(
            _Traced(model).eval(), (example,), dynamic_shapes=(sizes,), optimize=False, **options
        )
    assert program is not None
    source, graph = program.model.graph, Component("graph", {"nodes": []})
    weights = {f"model.{name}": name for name, _ in model.named_parameters()}
    aliases: dict[str, str] = {}

    def constant(array: NDArray[Any]) -> str:
        name = f"fixed {xxhash.xxh3_64_hexdigest(f'{array.dtype}{array.shape}'.encode() + array.tobytes())}"
        graph.arrays[name] = np.array(array)
        return name

    def name_of(value: Any) -> str:
        if value is None:
            return ""
        if value.name in source.initializers:
            return weights.get(value.name) or constant(value.const_value.numpy())
        return aliases.get(value.name) or str(value.name)

    for node in source:
        attributes = {name: _plain(attribute.value) for name, attribute in node.attributes.items()}
        outputs = [str(value.name) for value in node.outputs]
        if node.op_type == "Constant":
            ((name, value),) = attributes.items()
            aliases[outputs[0]] = constant(
                np.asarray(value, np.float32 if "float" in name else np.int64 if "int" in name else None)
            )
        elif (node.domain, node.op_type) == (_DOMAIN, _EMBED):
            aliases[outputs[0]] = EMBEDDED
        else:
            attributes = {
                name: {"array": constant(value)} if isinstance(value, np.ndarray) else value
                for name, value in attributes.items()
            }
            graph.meta["nodes"].append([node.op_type, [*map(name_of, node.inputs)], outputs, attributes])
    return graph


def _plain(value: Any) -> Any:
    if isinstance(value, int | float | str):
        return value
    if isinstance(value, list | tuple):
        return [*map(_plain, value)]
    if not hasattr(value, "numpy"):
        raise ValueError("it has a loop or a branch")
    return value.numpy()


@contextmanager
def _as_single_nodes(model: Any) -> Iterator[None]:
    """The linear layers and the pieces' embeddings, whose weights are stored in int8."""

    def node(operator: str, name: str, width: int, values: Tensor) -> Tensor:
        shape = [*values.shape[: -1 if operator == DENSE else None], width]
        options: dict[str, Any] = {"dtype": torch.float32, "shape": shape, "version": 1}
        return torch.onnx.ops.symbolic(f"{_DOMAIN}::{operator}", (values,), {"name": name}, **options)

    embeddings = model.get_input_embeddings()
    nodes: dict[Any, Any] = {
        own: partial(node, DENSE, name, own.out_features) for name, own in linear_layers(model).items()
    }
    nodes[embeddings] = partial(node, _EMBED, PIECES, embeddings.embedding_dim)
    for module, forward in nodes.items():
        module.forward = forward
    try:
        yield
    finally:
        for module in nodes:
            del module.forward


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter prints, logs and warns of its own affairs."""
    level = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(StringIO()), redirect_stderr(StringIO()):
            yield
    finally:
        logging.disable(level)
