"""The few messages of onnx.proto that our graphs need, as bytes.

The onnx package could write them, but importing it takes longer than parsing 50,000 words.
"""

import struct
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}
_IR_VERSION = 8


def model(graph: bytes, versions: Mapping[str, int]) -> bytes:
    return (
        _field(1, _IR_VERSION)
        + _field(7, graph)
        + _field(8, *(_field(1, d) + _field(2, v) for d, v in versions.items()))
    )


def graph(nodes: Iterable[bytes], constants: Iterable[bytes], inputs: Iterable[bytes], outputs: Iterable[str]) -> bytes:
    results = (_field(1, name) for name in outputs)
    return _field(1, *nodes) + _field(2, "arcwise") + _field(5, *constants) + _field(11, *inputs) + _field(12, *results)


def node(operator: str, domain: str, inputs: Sequence[str], output: str, attributes: Mapping[str, Any]) -> bytes:
    named = (_field(1, name) + _attribute(value) for name, value in attributes.items())
    return _field(1, *inputs) + _field(2, output) + _field(4, operator) + _field(5, *named) + _field(7, domain)


def tensor(name: str, array: NDArray[Any]) -> bytes:
    data = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
    return _field(1, *array.shape) + _field(2, _ELEMENT_TYPES[array.dtype.name]) + _field(8, name) + _field(9, data)


def graph_input(name: str, dtype: type, shape: Sequence[int | None]) -> bytes:
    sizes = _field(1, *(b"" if size is None else _field(1, size) for size in shape))
    return _field(1, name) + _field(2, _field(1, _field(1, _ELEMENT_TYPES[np.dtype(dtype).name]) + _field(2, sizes)))


def _attribute(value: float | list[int]) -> bytes:
    if isinstance(value, float):
        return _field(2, value) + _field(20, 1)
    return _field(3, value) + _field(20, 2) if isinstance(value, int) else _field(8, *value) + _field(20, 7)


def _field(number: int, *values: float | str | bytes) -> bytes:
    """One field of a protocol buffer, once for each value."""
    parts = []
    for value in values:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value % 2**64)]
        elif isinstance(value, float):
            parts += [_varint(number << 3 | 5), struct.pack("<f", value)]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
