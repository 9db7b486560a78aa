"""Parses many files into a folder. A receipt beside each output lets a rerun skip it."""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

import xxhash

import arcwise
from arcwise.errors import DataError, UsageError
from arcwise.files import COMPRESSIONS, open_output
from arcwise.model import FilePath, Model, check_output
from arcwise.parsing import ParseOptions
from arcwise.progress import SILENT, Progress
from arcwise.storage import Component
from arcwise.treebank.formats import FormatName, find_format
from arcwise.treebank.reader import Sources, listed
from arcwise.treebank.shards import Shard
from arcwise.workers import Workers


def parse_into_folder(
    model: Model,
    inputs: Sources,
    folder: FilePath,
    *,
    shard: Shard | None = None,
    cluster: Workers | None = None,
    threads: int | None = None,
    encoding: str = "utf-8",
    input_format: FormatName = "conllu",
    progress: Progress = SILENT,
    **options: Unpack[ParseOptions],
) -> None:
    """Each output has its input's name. A shard takes whole files: the I-th, and every N-th after it."""
    pairs = list(_name_outputs(listed(inputs), Path(folder), input_format).items())
    if shard:
        pairs = pairs[shard.number - 1 :: shard.n_shards]
    Path(folder).mkdir(parents=True, exist_ok=True)
    method = {
        "arcwise": arcwise.__version__,
        "model": _model_digest(model.pipeline.component()),
        "options": {"encoding": encoding, "format": input_format} | {key: on for key, on in options.items() if on},
    }
    n_skipped = 0
    for output, source in pairs:
        receipt = output.with_name(f".{output.name}.done")
        origin = method | {"input": _file_digest(source)}
        if receipt.is_file() and output.is_file() and receipt.read_bytes() == _receipt(origin, output):
            n_skipped += 1
            continue
        model.parse_files(
            source,
            output,
            cluster=cluster,
            threads=threads,
            encoding=encoding,
            input_format=input_format,
            progress=progress,
            **options,
        )
        with open_output(receipt) as file:
            file.write(_receipt(origin, output))
    progress.note(f"parsed {len(pairs) - n_skipped:,} of {len(pairs):,} files; {n_skipped:,} were finished already")


def _name_outputs(sources: Sequence[FilePath], folder: Path, input_format: FormatName) -> dict[Path, FilePath]:
    """The input of each output."""
    inputs: dict[Path, FilePath] = {}
    originals = set(map(os.path.realpath, sources))
    for source in sources:
        if os.fspath(source) != "-" and not os.path.exists(source):
            raise DataError("there is no such file", file=os.fspath(source))
        if os.fspath(source) == "-" or not os.path.isfile(source):
            raise UsageError("--output-dir names each output after its input, so every INPUT must be a regular file")
        name = Path(Path(source).name)
        if find_format(input_format).to_conllu:
            compression = name.suffix if name.suffix.lower() in COMPRESSIONS else ""
            name = Path(f"{Path(name.name.removesuffix(compression)).stem}.conllu{compression}")
        output = folder / name
        if output in inputs:
            raise UsageError(f"{inputs[output]} and {source} would both become {output}; rename one")
        if os.path.realpath(output) in originals:
            raise UsageError(f"{output} is an input, and would be replaced; choose another --output-dir")
        check_output(output)
        inputs[output] = source
    return inputs


def _receipt(origin: dict[str, Any], output: Path) -> bytes:
    """It holds the output's digest too, so that it cannot vouch for what another run or an editor put there."""
    return json.dumps(origin | {"output": _file_digest(output)}, sort_keys=True).encode() + b"\n"


def _file_digest(path: FilePath) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def _model_digest(component: Component) -> str:
    parts = {name: _model_digest(part) for name, part in component.parts.items()}
    arrays = {name: xxhash.xxh3_128_hexdigest(array.tobytes()) for name, array in component.arrays.items()}
    return xxhash.xxh3_128_hexdigest(json.dumps([component.kind, component.meta, arrays, parts]).encode())
