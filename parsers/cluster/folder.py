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
from arcwise.models.model import Model
from arcwise.pipeline.stage import PLAIN, ParseOptions, tokenizer_of
from arcwise.progress import SILENT, Progress
from arcwise.system.file_kinds import Kind
from arcwise.system.files import COMPRESSIONS, FilePath, atomic_path, check_output, open_output
from arcwise.system.threads import Workers
from arcwise.treebank import ColumnNames
from arcwise.treebank.formats import FormatName, find_format
from arcwise.treebank.reader import ReadOptions, format_of, listed
from arcwise.treebank.shards import Shard


def parse_into_folder(
    model: Model,
    inputs: Sequence[FilePath],
    folder: FilePath,
    *,
    shard: Shard | None = None,
    cluster: Workers | None = None,
    threads: int | None = None,
    encoding: str = "utf-8",
    input_format: FormatName | None = None,
    columns: ColumnNames | None = None,
    progress: Progress = SILENT,
    **options: Unpack[ParseOptions],
) -> None:
    """Each output has its input's path below the folder that holds all inputs.

    A shard takes whole files: the I-th, and every N-th after it.
    """
    reading = ReadOptions(encoding, format=input_format, tokenizer=tokenizer_of(model), columns=columns)
    pairs = list(_name_outputs(listed(inputs), Path(folder), reading).items())
    if shard:
        pairs = pairs[shard.number - 1 :: shard.n_shards]
    Path(folder).mkdir(parents=True, exist_ok=True)
    changed = {key: value for key, value in options.items() if value != getattr(PLAIN, key)}
    method: dict[str, Any] = {
        "arcwise": arcwise.__version__,
        "model": model.digest(),
        "options": {"encoding": encoding, "format": reading.format} | changed,
    }
    if given := reading.given_columns:
        method["columns"] = list(given.names)
    unfinished = []
    for output, source in pairs:
        origin = method | {"source": os.path.relpath(os.path.realpath(source), output.parent.resolve())}
        origin["input"] = _file_digest(source)
        if not _is_finished(output, origin):
            unfinished.append((output, source, origin))
    for output, source, origin in unfinished:
        output.parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(output) as new:  # the receipt comes first, so that no output is ever without one
            model.parse_files(
                source,
                new,
                cluster=cluster,
                threads=threads,
                encoding=encoding,
                input_format=input_format,
                columns=columns,
                progress=progress,
                **options,
            )
            with open_output(_receipt_of(output)) as receipt:
                receipt.write(json.dumps(origin | {"output": _file_digest(new)}, sort_keys=True).encode() + b"\n")
    n_finished = len(pairs) - len(unfinished)
    progress.note(f"parsed {len(unfinished):,} of {len(pairs):,} files; {n_finished:,} were finished already")


def _is_finished(output: Path, origin: dict[str, Any]) -> bool:
    """Refuses a file that is not this input's own result, as that was written."""
    if not output.exists():
        return False
    check_output(output, Kind.TREEBANK)
    try:
        receipt = dict(json.loads(_receipt_of(output).read_bytes()))
    except OSError, ValueError, TypeError:
        cause = "was not made by --output-dir"
    else:
        if receipt.pop("output", None) != _file_digest(output):
            cause = "has changed since it was written"
        elif all(receipt.get(key) != origin[key] for key in ("source", "input")):
            cause = "is the result of another input"
        else:
            return receipt | {"source": origin["source"]} == origin
    raise UsageError(f"{output} {cause}, and would be lost; remove it, or choose another --output-dir")


def _name_outputs(sources: Sequence[Any], folder: Path, reading: ReadOptions) -> dict[Path, FilePath]:
    """The input of each output."""
    inputs: dict[Path, FilePath] = {}
    originals = set(map(os.path.realpath, sources))
    top = os.path.commonpath([os.path.dirname(os.path.abspath(source)) for source in sources or ["-"]])
    for source in sources:
        if os.fspath(source) != "-" and not os.path.exists(source):
            raise DataError("there is no such file", file=os.fspath(source))
        if os.fspath(source) == "-" or not os.path.isfile(source):
            raise UsageError("--output-dir names each output after its input, so every INPUT must be a regular file")
        name = Path(os.path.relpath(source, top))
        if not find_format(format_of(source, reading)).has_columns:
            compression = name.suffix if name.suffix.lower() in COMPRESSIONS else ""
            name = name.with_name(f"{Path(name.name.removesuffix(compression)).stem}.conllu{compression}")
        output = folder / name
        if output in inputs:
            raise UsageError(f"{inputs[output]} and {source} would both become {output}; rename one")
        if os.path.realpath(output) in originals:
            raise UsageError(f"{output} is an input, and would be replaced; choose another --output-dir")
        inputs[output] = source
    return inputs


def _receipt_of(output: Path) -> Path:
    return output.with_name(f".{output.name}.done")


def _file_digest(path: FilePath) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()
