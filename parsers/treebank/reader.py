"""Reads treebanks as batches: whole, as a stream, or in threads."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain
from typing import TypeAlias, TypeVar

from arcwise._core.text.batch import Batch
from arcwise._core.text.scanner import scan
from arcwise.errors import UsageError
from arcwise.system.files import codec_name
from arcwise.system.threads import BLOCKS_PER_TASK, Pause, Threads, Workers, usable_cpus
from arcwise.treebank.blocks import BLOCK_BYTES, Block, HeldText, Source, cut_blocks, in_pieces, of_source, read_blocks
from arcwise.treebank.formats import FormatName, find_format
from arcwise.treebank.line_map import scan_mapped

Result = TypeVar("Result")
Sources: TypeAlias = Source | Iterable[Source]

_SOURCE_TYPES = str, os.PathLike, HeldText


@dataclass(frozen=True)
class ReadOptions:
    encoding: str = "utf-8"
    skip_invalid: bool = False  # pass bad sentences through, and list them in `Batch.problems`
    format: FormatName = "conllu"  # which also reads CoNLL-X
    block_bytes: int = BLOCK_BYTES  # fewer for work that makes much of each

    def __post_init__(self) -> None:
        object.__setattr__(self, "encoding", codec_name(self.encoding))


DEFAULT_OPTIONS = ReadOptions()


def listed(sources: Sources) -> list[Source]:
    items = list(sources) if isinstance(sources, Iterable) and not isinstance(sources, _SOURCE_TYPES) else [sources]
    for item in items:
        if not isinstance(item, _SOURCE_TYPES):
            raise UsageError(f"expected a file's path or a Doc, not {type(item).__name__}")
    return items


def map_blocks(
    blocks: Iterable[Block | Pause], function: Callable[[Batch], Result], options: ReadOptions, workers: Workers
) -> Iterator[Result]:
    if options.block_bytes < BLOCK_BYTES:
        blocks = in_pieces(blocks, options.block_bytes, find_format(options.format).boundary)
    return workers.map(partial(_process, function, options), blocks, per_task=BLOCKS_PER_TASK)


def _process(function: Callable[[Batch], Result], options: ReadOptions, block: Block) -> Result:
    _keep_freed_memory()
    to_conllu = find_format(options.format).to_conllu
    read = partial(
        scan, file=block.file, first_line=block.first_line, skip_invalid=options.skip_invalid, encoding=options.encoding
    )
    if to_conllu is None:
        return function(read(block.text))
    text, line_map = to_conllu(block)
    return function(read(text) if line_map is None else scan_mapped(read, text, line_map, block))


@cache
def _keep_freed_memory() -> None:
    """Freeing one large, untouched allocation raises glibc's trim threshold (see M_MMAP_THRESHOLD in mallopt(3)).

    Otherwise each block's memory goes back to the system and is faulted in again, at a third of the reader's time.
    """
    bytes(32 * BLOCK_BYTES)


def map_batches(
    sources: Sources,
    function: Callable[[Batch], Result],
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    threads: int,
    cluster: Workers | None = None,
) -> Iterator[Result]:
    """Scans each block and calls `function` on it in threads, or on `cluster`. Results and errors come in input order.

    A batch may have no sentences, only comments or skipped ones.
    """
    boundary = find_format(options.format).boundary
    blocks = chain.from_iterable(
        of_source(read_blocks(source, options.encoding, boundary), place)
        for place, source in enumerate(listed(sources))
    )
    return map_blocks(blocks, function, options, cluster or Threads(threads))


def read_batches(sources: Sources, options: ReadOptions = DEFAULT_OPTIONS) -> Iterator[Batch]:
    return map_batches(sources, lambda batch: batch, options, threads=1)


def read_treebank(sources: Sources, options: ReadOptions = DEFAULT_OPTIONS) -> Batch:
    return Batch.concatenate(read_batches(sources, options))


def map_text(
    text: str | bytes,
    function: Callable[[Batch], Result],
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    name: str = "text",
    threads: int | None = None,
) -> Iterator[Result]:
    """`map_batches` for a treebank in memory. `name` stands for the file in messages; the encoding applies to bytes."""
    if isinstance(text, str):
        text, options = text.encode(errors="surrogatepass"), replace(options, encoding="utf-8")
    threads = (threads or usable_cpus()) if len(text) > BLOCK_BYTES else 1
    blocks = cut_blocks(io.BytesIO(text), name, options.encoding, find_format(options.format).boundary)
    return map_blocks(blocks, function, options, Threads(threads))


def read_text(text: str | bytes, name: str = "text", options: ReadOptions = DEFAULT_OPTIONS) -> Batch:
    return Batch.concatenate(map_text(text, lambda batch: batch, options, name=name, threads=1))
