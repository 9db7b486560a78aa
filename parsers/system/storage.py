"""Model files: a tree of components, kept as flat arrays and JSON in a safetensors container.

An array is named by its place in the tree (`labeller/weights`). Everything else is one metadata entry,
`arcwise`, which reads "VERSION CHECKSUM JSON". It is one entry because safetensors writes several in random order.
A checkpoint is the same under another entry name, so that neither is taken for the other.
"""

import io
import json
import math
import os
import stat
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, get_args, get_origin

import numpy as np
import xxhash
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from arcwise.errors import ModelError
from arcwise.system.file_kinds import Kind, stored_kind
from arcwise.system.files import FilePath, write_whole

FORMAT_VERSION = 2

MODEL, CHECKPOINT = Kind.MODEL, Kind.CHECKPOINT

_ENTRIES = {MODEL: "arcwise", Kind.LIFTING: "arcwise", CHECKPOINT: "arcwise checkpoint"}
_LENGTH_BYTES = 8  # a safetensors file starts with the length of its JSON header
_ZIP_SIGNATURE = b"PK\x03\x04"
_CACHE_LINE = 64
_HUGE_PAGE = 2 << 20
_DTYPES = {"BOOL": "?"} | {
    f"{kind}{8 * size}": f"<{kind.lower()}{size}" for kind in "IUF" for size in (1, 2, 4, 8) if (kind, size) != ("F", 1)
}

_LARGEST_FLOAT = 1e4  # in an array of weights


@dataclass
class Component:
    """A model or a part of one. `meta` holds JSON values; names of arrays and parts contain no slash.

    A file's checksum can be right while its contents make no sense, so loaders use the methods, which raise ValueError.
    """

    kind: str
    meta: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    parts: dict[str, Component] = field(default_factory=dict)

    def get[T](self, name: str, expected: type[T]) -> T:
        if not _conforms(self.meta.get(name), expected):
            raise ValueError(f"the {self.kind} has no valid '{name}'")
        value: T = self.meta[name]
        return value

    def part(self, name: str) -> Component:
        if name not in self.parts:
            raise ValueError(f"the {self.kind} has no part '{name}'")
        return self.parts[name]

    def array(self, name: str, dtype: type, *shape: int | None) -> NDArray[Any]:
        """None in `shape` is any size above 0."""
        array = self.arrays.get(name, np.zeros(0))
        fits = array.ndim == len(shape) and all(size in (None, n) for size, n in zip(shape, array.shape, strict=True))
        if not (fits and array.size and array.dtype == dtype):
            raise ValueError(f"the array {name} has the wrong shape or type")
        if array.dtype.kind == "f" and not np.abs(array).max() < _LARGEST_FLOAT:
            raise ValueError(f"the array {name} has impossible values")
        return array

    def digest(self) -> str:
        arrays: dict[str, NDArray[Any]] = {}
        return _checksum(json.dumps(_flatten(self, "", arrays)), arrays)


def _conforms(value: object, expected: Any) -> bool:
    """msgspec would do, but importing it takes a tenth of a short run."""
    if (origin := get_origin(expected)) in (list, dict):
        items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        item_type = get_args(expected)[-1]
        return type(value) is origin and (item_type is Any or all(_conforms(item, item_type) for item in items))
    if expected in (int, float):
        return type(value) in (int, expected) and isinstance(value, int | float) and abs(value) < 2**31
    return type(value) is expected


def is_model(path: FilePath, sort: Kind = MODEL) -> bool:
    """Whether `read` would take `path` for one of this sort, sound or not."""
    return _ENTRIES.get(stored_kind(path) or Kind.OTHER) == _ENTRIES[sort]


def to_bytes(component: Component, sort: Kind = MODEL) -> bytes:
    """Equal components, in equal order, give equal bytes."""
    import safetensors.numpy

    arrays: dict[str, NDArray[Any]] = {}
    outline = json.dumps(_flatten(component, "", arrays), separators=(",", ":"))
    entry = f"{FORMAT_VERSION} {_checksum(outline, arrays)} {outline}"
    return safetensors.numpy.save(arrays, {_ENTRIES[sort]: entry})


def from_bytes(data: bytes) -> Component:
    """For what `to_bytes` gave in this or another process."""
    return _read_component(io.BytesIO(data), "a pickled model")


def save(component: Component, path: FilePath, sort: Kind = MODEL) -> None:
    """Writes a whole model or nothing."""
    write_whole(path, to_bytes(component, sort), sort)


def read(path: FilePath, sort: Kind = MODEL) -> Component:
    """Reads and verifies a model of this format or an earlier one.

    The arrays are ready for the kernels without another copy: contiguous, writable, each starting on a cache line,
    and on huge pages where the system has them. They share one block, which lives as long as any of them does.
    """
    _check_signature(path, sort)
    try:
        with (
            safe_open(path, "numpy"),
            open(path, "rb") as file,
        ):  # the first checks that the arrays fill the file exactly
            return _read_component(file, path)
    except (SafetensorError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise _damaged(path, "it is cut short or its header is corrupt") from error


def _read_component(file: io.BufferedIOBase, name: FilePath) -> Component:
    header = json.loads(file.read(int.from_bytes(file.read(_LENGTH_BYTES), "little")))
    (entry,) = header.pop("__metadata__").values()
    version, checksum, outline = entry.split(" ", 2)
    if int(version) > FORMAT_VERSION:
        raise ModelError(
            f"{name} has model format {version}, and this arcwise reads up to {FORMAT_VERSION}; upgrade arcwise"
        )
    arrays = _read_arrays(file, header)
    if int(version) < 1 or checksum != _checksum(outline, arrays):
        raise _damaged(name, "its checksum does not match")
    return _assemble(json.loads(outline), "", arrays)


def _damaged(path: FilePath, cause: str) -> ModelError:
    return ModelError(f"{path} is damaged: {cause}; copy it again, or retrain")


def _first_bytes(path: FilePath) -> bytes:
    with open(path, "rb") as file:
        return file.read(len(_ZIP_SIGNATURE))


def _check_signature(path: FilePath, sort: Kind) -> None:
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise ModelError(f"{path} is not a regular file; a model cannot be a folder, a pipe or a device")
        if is_model(path, sort):
            return
    except OSError as error:
        raise ModelError(f"{path}: the {sort.name.lower()} cannot be read: {error.strerror}") from None
    if is_model(path, CHECKPOINT):
        raise ModelError(f"{path} is a checkpoint, not a model; run its training command again to finish it")
    if os.fspath(path).endswith(".mco") and _first_bytes(path).startswith(_ZIP_SIGNATURE):
        raise ModelError(
            f"{path} is a model of the Java MaltParser, which arcwise cannot read; "
            "retrain on its treebank with `arcwise malt train`"
        )
    raise ModelError(f"{path} is not an arcwise model; `arcwise malt train` and `arcwise mst train` make them")


def _read_arrays(file: io.BufferedIOBase, header: Mapping[str, Any]) -> dict[str, NDArray[Any]]:
    """Reads each array straight into its final place, which safetensors' own loader cannot align.

    The file is not mapped: its pages would be small, and could change after they were verified.
    """
    data_start = file.tell()
    # NumPy asks for huge pages from 4 MB up; the spare pages let the data start and end on one.
    block = np.empty(file.seek(0, os.SEEK_END) + _CACHE_LINE * len(header) + 2 * _HUGE_PAGE, np.uint8)
    free = -block.__array_interface__["data"][0] % _HUGE_PAGE
    arrays = {}
    for name, entry in header.items():
        begin, end = entry["data_offsets"]
        place = block[free : free + end - begin]
        file.seek(data_start + begin)
        file.readinto(place.data)
        arrays[name] = place.view(_DTYPES[entry["dtype"]]).reshape(entry["shape"])
        free += math.ceil(len(place) / _CACHE_LINE) * _CACHE_LINE
    return arrays


def _checksum(outline: str, arrays: Mapping[str, NDArray[Any]]) -> str:
    digest = xxhash.xxh3_64(outline.encode())
    for name, array in sorted(arrays.items()):
        digest.update(json.dumps([name, array.dtype.str, array.shape]).encode())
        digest.update(array.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


def _flatten(component: Component, prefix: str, arrays: dict[str, NDArray[Any]]) -> dict[str, Any]:
    """Adds the component's arrays to `arrays` under their full names, and returns the rest as JSON values."""
    if any("/" in name for name in (*component.arrays, *component.parts)):
        raise ValueError(f"a name in the component {component.kind!r} contains a slash")
    for name, array in component.arrays.items():
        arrays[prefix + name] = np.asarray(array, array.dtype.newbyteorder("<"), order="C")
    return {
        "kind": component.kind,
        "meta": component.meta,
        "arrays": list(component.arrays),
        "parts": {name: _flatten(part, f"{prefix}{name}/", arrays) for name, part in component.parts.items()},
    }


def _assemble(outline: Mapping[str, Any], prefix: str, arrays: Mapping[str, NDArray[Any]]) -> Component:
    return Component(
        str(outline["kind"]),
        dict(outline["meta"]),
        {name: arrays[prefix + name] for name in outline["arrays"]},
        {name: _assemble(part, f"{prefix}{name}/", arrays) for name, part in outline["parts"].items()},
    )
