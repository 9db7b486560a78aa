"""Reads treebanks as batches: whole, as a stream, or in threads."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from arcwise._core.text.batch import Batch
from arcwise._core.text.scanner import count_lines, scan
from arcwise.errors import DataError, UsageError
from arcwise.progress import SILENT, Progress
from arcwise.system.escapes import visible
from arcwise.system.files import codec_name
from arcwise.system.threads import BLOCKS_PER_TASK, Pause, Threads, Workers, usable_cpus
from arcwise.treebank.blocks import (
    BLOCK_BYTES,
    Block,
    Chunks,
    Cutter,
    HeldText,
    Place,
    Source,
    cut_blocks,
    decompressed,
    in_pieces,
    is_file,
    open_source,
    read_blocks,
    read_chunks,
    source_name,
)
from arcwise.treebank.columns import ColumnNames, Columns, TreeChoice
from arcwise.treebank.formats import FormatName, boundary_of, find_format, guess_format
from arcwise.treebank.line_map import scan_mapped
from arcwise.treebank.named import is_named, split_file
from arcwise.treebank.prose import PROSE_BYTES, Tokenizing, cut_prose
from arcwise.treebank.recognition import MALTTAB, USUAL_START, Opening, is_conll

type Sources = Source | Iterable[Source]

_SOURCE_TYPES = str, os.PathLike, HeldText


@dataclass(frozen=True)
class ReadOptions:
    encoding: str = "utf-8"
    skip_invalid: bool = False  # pass bad sentences through, and list them in `Batch.problems`
    format: FormatName | None = None  # "conllu" reads any columns; None goes by each input's start and name
    block_bytes: int = BLOCK_BYTES  # fewer for work that makes much of each
    tokenizer: Tokenizing | None = None
    offsets: bool = False  # write TokenRange
    columns: ColumnNames | None = None
    tree: TreeChoice = "either"
    is_own: bool = (
        False  # has arcwise made the text? Then it is CoNLL-U, and nothing in it is a sign of another layout.
    )

    def __post_init__(self) -> None:
        object.__setattr__(self, "encoding", codec_name(self.encoding))
        if self.given_columns and self.format and not find_format(self.format).has_columns:
            raise UsageError(f"the format {self.format} has no columns; leave out --columns")
        if not self.tokenizer and self.n_line_ends:
            raise UsageError(
                f"the format {self.format} needs a model with a tokenizer, such as one from `arcwise train`"
            )
        if self.offsets and not self.n_line_ends:
            raise UsageError("--offsets is for running text, and a model with a tokenizer")

    @cached_property
    def given_columns(self) -> Columns | None:
        return None if self.columns is None else Columns.named(self.columns)

    @property
    def n_line_ends(self) -> int:
        """That end a sentence in running text; 0 if the input cannot be such."""
        return find_format(self.format or ("raw" if self.tokenizer and self.columns is None else "conllu")).n_line_ends


DEFAULT_OPTIONS = ReadOptions()
OWN_TEXT = ReadOptions(is_own=True)


def listed(sources: Sources, progress: Progress = SILENT) -> list[Source]:
    """With `ud:NAME` as its file."""
    items = list(sources) if isinstance(sources, Iterable) and not isinstance(sources, _SOURCE_TYPES) else [sources]
    for item in items:
        if not isinstance(item, _SOURCE_TYPES):
            raise UsageError(f"expected a file's path or a Doc, not {type(item).__name__}")
    return [split_file(item, progress) if is_named(item) else item for item in items]


def cutter(source: Source, options: ReadOptions, number: int = 0, n_sources: int = 1) -> Cutter:
    """For the source with this number, counted from 0."""
    name = source_name(source)

    def cut(chunks: Chunks) -> Iterator[Block | Pause]:
        chunks, head, like = iter(chunks), b"", None
        if options.is_own or isinstance(source, HeldText):
            like = Block(bytearray(), name, 1, number)
        elif options.format and not find_format(options.format).has_columns:
            like = Block(bytearray(), name, 1, number, format=options.format)
        while like is None:
            if isinstance(chunk := next(chunks, None), Pause):
                yield chunk
            else:
                head += chunk or b""
                like = _recognised(head, source, number, options, is_complete=chunk is None)
        chunks = chain([head], chunks)
        if not (find_format(like.format).n_line_ends and options.tokenizer):
            yield from cut_blocks(chunks, like, boundary_of(like))
            return
        heading = f"# newdoc id = {' '.join(visible(name).split())}\n" if n_sources > 1 else Place().heading
        place = Place(heading, f"{number + 1}-" if number else "", number + 1 < n_sources)
        yield from cut_prose(chunks, name, place, options.tokenizer, options.n_line_ends)

    return cut


def _recognised(head: bytes, source: Source, number: int, options: ReadOptions, *, is_complete: bool) -> Block | None:
    """A block without text, like those of the source; None if it takes more to tell."""
    like, by_name = Block(bytearray(), source_name(source), 1, number), guess_format(source)
    if USUAL_START.match(head) and options.columns is None and {options.format, by_name} <= {None, "conllu", "conllx"}:
        return like._replace(columns=Columns())  # a call for one sentence has no time for more
    if options.n_line_ends and not by_name and not (verdict := is_conll(head, is_complete)):
        return None if verdict is None else like._replace(format="raw")
    if not (opening := Opening.of(head, is_complete)):
        return None
    format = options.format or ("conllu" if options.given_columns else opening.format(by_name))
    if not find_format(format).has_columns:
        return like._replace(format=format)
    columns = opening.columns(MALTTAB if format == "malttab" else Columns(), options.given_columns, like.file)
    return like._replace(format=format, columns=replace(columns, tree=options.tree))


def map_blocks[Result](
    blocks: Iterable[Block | Pause], function: Callable[[Batch], Result], options: ReadOptions, workers: Workers
) -> Iterator[Result]:
    if options.block_bytes < BLOCK_BYTES:
        blocks = in_pieces((_as_columns(block, options) for block in blocks), options.block_bytes, boundary_of)
    return workers.map(partial(_process, function, options), blocks, per_task=BLOCKS_PER_TASK)


def _as_columns(block: Block | Pause, options: ReadOptions) -> Block | Pause:
    if isinstance(block, Pause) or not block.place:
        return block
    return block._replace(text=bytearray(_scan(block, options).text), place=None)


def _process[Result](function: Callable[[Batch], Result], options: ReadOptions, block: Block) -> Result:
    _keep_freed_memory()
    return function(_scan(block, options))


def _scan(block: Block, options: ReadOptions) -> Batch:
    if block.place:
        return scan_prose(block, [len(block.text)], options)[0]
    to_conllu, read = find_format(block.format).to_conllu, _scanner(block, options)
    return scan_mapped(read, *to_conllu(block), block) if to_conllu else read(block.text)


def _scanner(block: Block, options: ReadOptions) -> Callable[[bytes | bytearray], Batch]:
    return partial(
        scan,
        file=block.file,
        first_line=block.first_line,
        skip_invalid=options.skip_invalid,
        encoding=options.encoding,
        columns=block.columns,
    )


def scan_prose(block: Block, ends: Sequence[int], options: ReadOptions) -> tuple[Batch, NDArray[np.int32]]:
    """The sentences of the documents that end at `ends`, and their number up to each end."""
    assert options.tokenizer
    if (at := block.text.find(b"\0")) >= 0:
        cause = "this line is in another encoding, or not text; name the encoding with --encoding, as in utf-16"
        raise DataError(cause, file=block.file, line=block.first_line + count_lines(block.text[:at]))
    text, line_map, counts = options.tokenizer.tokenize(
        block, np.array(ends, np.int32), options.n_line_ends, options.offsets
    )
    return scan_mapped(_scanner(block, options), text, line_map, block), counts


@cache
def _keep_freed_memory() -> None:
    """Freeing one large, untouched allocation raises glibc's trim threshold (see M_MMAP_THRESHOLD in mallopt(3)).

    Otherwise each block's memory goes back to the system and is faulted in again, at a third of the reader's time.
    """
    bytes(31 << 20)  # glibc goes no higher than 32 MB


def map_batches[Result](
    sources: Sources,
    function: Callable[[Batch], Result],
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    threads: int,
    cluster: Workers | None = None,
    keeps_columns: bool = False,
) -> Iterator[Result]:
    """Scans each block and calls `function` on it in threads, or on `cluster`. Results and errors come in input order.

    A batch may have no sentences, only comments or skipped ones. For one output that `keeps_columns`, the sources
    must have the same.
    """
    sources = listed(sources)
    blocks = chain.from_iterable(
        read_blocks(source, options.encoding, cutter(source, options, number, len(sources)))
        for number, source in enumerate(sources)
    )
    return map_blocks(alike(blocks) if keeps_columns else blocks, function, options, cluster or Threads(threads))


def alike(blocks: Iterable[Block | Pause]) -> Iterator[Block | Pause]:
    """Refuses a block with other columns than the first."""
    files: dict[tuple[str, ...], str] = {}
    for block in blocks:
        if isinstance(block, Block):
            files.setdefault(block.columns.names if block.columns and not block.columns.is_standard else (), block.file)
            if len(files) > 1:
                cause = f"its columns are not those of {next(iter(files.values()))}; give each an output of its own"
                raise DataError(cause, file=block.file)
        yield block


def read_batches(sources: Sources, options: ReadOptions = DEFAULT_OPTIONS) -> Iterator[Batch]:
    return map_batches(sources, lambda batch: batch, options, threads=1)


def read_treebank(sources: Sources, options: ReadOptions = DEFAULT_OPTIONS) -> Batch:
    return Batch.concatenate(read_batches(sources, options))


def map_text[Result](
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
    threads = (threads or usable_cpus()) if len(text) > (PROSE_BYTES if options.n_line_ends else BLOCK_BYTES) else 1
    blocks = cutter(name, options)(read_chunks(io.BytesIO(text), name, options.encoding))
    return map_blocks(blocks, function, options, Threads(threads))


def read_text(text: str | bytes, name: str = "text", options: ReadOptions = DEFAULT_OPTIONS) -> Batch:
    return Batch.concatenate(map_text(text, lambda batch: batch, options, name=name, threads=1))


def format_of(source: Source, options: ReadOptions) -> FormatName:
    """As a model with a tokenizer would judge a file. A pipe cannot be looked into, and is taken for CoNLL."""
    if options.format or not is_file(source):
        return options.format or "conllu"
    with ExitStack() as streams:
        name = source_name(source)
        head = next(read_chunks(decompressed(open_source(source, streams), name, streams), name, options.encoding))
    assert isinstance(head, bytes)
    if not (options.columns or guess_format(source) or is_conll(head, is_complete=True)):
        return "raw"
    return (Opening.of(head, is_complete=True) or Opening()).format(guess_format(source))
