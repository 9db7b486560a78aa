"""One job's share of the input: a stretch of the inputs' bytes, with both ends moved back to a sentence boundary."""

import io
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from arcwise._core.text.scanner import MAX_SENTENCE_BYTES, count_lines
from arcwise.errors import DataError, UsageError
from arcwise.system.files import FilePath
from arcwise.system.threads import Pause
from arcwise.treebank.blocks import (
    Block,
    Boundary,
    Source,
    cut_blocks,
    decompressed,
    is_file,
    last_line_end,
    open_source,
    read_chunks,
    source_name,
)
from arcwise.treebank.formats import boundary_of
from arcwise.treebank.reader import ReadOptions, cutter

# Where a shard starts inside a plain file, lines count from here until an error needs the true number.
UNCOUNTED = 1 << 40
SEEKABLE_ENCODINGS = ("utf-8", "ascii", "iso8859-", "cp125", "koi8-")  # a line end is the same byte everywhere
FIRST_WINDOW = 16 << 10


@dataclass(frozen=True)
class Shard:
    number: int  # from 1
    n_shards: int

    def __post_init__(self) -> None:
        if not 1 <= self.number <= self.n_shards:
            raise UsageError(f"--shard I/N counts I from 1 to N, so there is no {self.number}/{self.n_shards}")

    @classmethod
    def named(cls, text: str) -> Self:
        if not (match := re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)):
            raise UsageError(f"--shard takes I/N, such as 3/16, not {text!r}")
        return cls(int(match[1]), int(match[2]))

    def span(self, size: int) -> tuple[int, int]:
        return size * (self.number - 1) // self.n_shards, size * self.number // self.n_shards


class ShardReader:
    """Its files and copies of pipes last as long as `streams`."""

    def __init__(self, shard: Shard, options: ReadOptions, streams: ExitStack) -> None:
        self._shard, self._streams = shard, streams
        self._options, self._encoding = options, options.encoding
        self._numbers_lines = options.format == "text"  # its sent_ids are line numbers
        self.n_bytes = 0  # of all the inputs
        self._unread: tuple[Source | io.BufferedIOBase, int] | None = None  # a file, and the bytes passed over

    def blocks(self, sources: Sequence[Source]) -> Iterator[Block | Pause]:
        files: list[FilePath | io.BufferedIOBase] = [
            source if is_file(source) else self._spooled(source) for source in sources
        ]
        sizes = [file.tell() if isinstance(file, io.BufferedIOBase) else os.path.getsize(file) for file in files]
        self.n_bytes = sum(sizes)
        start, stop = self._shard.span(self.n_bytes)
        for place, (source, file, size) in enumerate(zip(sources, files, sizes, strict=True)):
            if max(start, 0) < min(stop, size):
                yield from self._read(file, source, place, len(sources), max(start, 0), min(stop, size), size)
            start, stop = start - size, stop - size

    def correct(self, error: DataError) -> None:
        """Gives an error from these blocks its line in the whole file."""
        if self._unread and error.line is not None and error.line >= UNCOUNTED:
            error.line += self._n_unread_lines - UNCOUNTED

    @cached_property
    def _n_unread_lines(self) -> int:
        assert self._unread
        with ExitStack() as streams:
            before = _Stretch(_opened(self._unread[0], streams), 0, self._unread[1])
            blocks = cut_blocks(
                read_chunks(before, "the input", "utf-8"), Block(bytearray(), "the input", 1), last_line_end
            )
            return sum(count_lines(block.text) for block in blocks if isinstance(block, Block))

    def _spooled(self, source: Source) -> io.BufferedIOBase:
        """A pipe's size is known only at its end."""
        import tempfile

        copy = self._streams.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(open_source(source, self._streams), copy)
        copy.flush()
        return copy

    def _read(
        self,
        file: Source | io.BufferedIOBase,
        source: Source,
        number: int,
        n_sources: int,
        start: int,
        stop: int,
        size: int,
    ) -> Iterator[Block | Pause]:
        with ExitStack() as streams:
            raw, name = _opened(file, streams), source_name(source)

            def whole() -> Iterator[Block]:
                chunks = read_chunks(decompressed(_Stretch(raw, 0, size), name, streams), name, self._encoding)
                blocks = cutter(source, self._options, number, n_sources)(chunks)
                return (block for block in blocks if isinstance(block, Block))

            probe = _Stretch(raw, 0, size)
            is_plain = decompressed(probe, name, streams) is probe
            # Running text is read from its start, for the offsets and for the cuts inside long paragraphs.
            first = next(whole(), None)
            if is_plain and first and _is_seekable(first, self._encoding):
                start, stop = (
                    self._cut(raw, offset, boundary_of(first)) if offset < size else size for offset in (start, stop)
                )
                first_line = 1
                if start:
                    self._unread = file, start
                    first_line += self._n_unread_lines if self._numbers_lines else UNCOUNTED
                chunks = read_chunks(_Stretch(raw, start, max(start, stop)), name, self._encoding)
                yield from cut_blocks(chunks, first._replace(first_line=first_line), boundary_of(first))
            elif (start, stop) == (0, size):
                yield from whole()
            else:
                is_as_stored = is_plain and self._encoding == "utf-8"
                n_bytes = size if is_as_stored else sum(len(block.text) for block in whole())
                yield from self._between(whole(), start * n_bytes // size, stop * n_bytes // size)

    def _cut(self, raw: io.BufferedIOBase, offset: int, boundary: Boundary) -> int:
        """The last boundary up to `offset`."""
        size = FIRST_WINDOW
        while size <= 2 * MAX_SENTENCE_BYTES:
            start = max(offset - size, 0)
            window = bytearray(_Stretch(raw, start, offset).read())
            end = boundary(window, 0)
            if not start or window[:end].strip(b" \t\r\n\xef\xbb\xbf"):  # the tail of a line can look blank
                return start + end
            size *= 2
        return offset  # in a sentence too long for the shard before to accept

    def _between(self, blocks: Iterator[Block], start: int, stop: int) -> Iterator[Block]:
        """The part of a stream that `_cut` would choose, were it a plain file. Blocks of prose stay whole."""
        for block in blocks:
            text = block.text
            if block.place:
                yield from [block] * (start <= 0 < stop)
            elif start < len(text):
                first, last = (
                    len(text) if offset >= len(text) else boundary_of(block)(text[: max(offset, 0)], 0)
                    for offset in (start, stop)
                )
                if first < last:
                    yield block._replace(text=text[first:last], first_line=block.first_line + count_lines(text[:first]))
            start, stop = start - len(text), stop - len(text)
            if stop <= 0:
                return


def first_seekable(source: Source, options: ReadOptions) -> Block | None:
    """The first block of a file whose shards need not read what is before them."""
    if not is_file(source) or options.format == "text":
        return None
    with ExitStack() as streams:
        raw, name = open_source(source, streams), source_name(source)
        if decompressed(raw, name, streams) is not raw:
            return None
        first = next(cutter(source, options)(read_chunks(raw, name, options.encoding)), None)
    return first if isinstance(first, Block) and _is_seekable(first, options.encoding) else None


def _is_seekable(first: Block, encoding: str) -> bool:
    return not first.place and encoding.startswith(SEEKABLE_ENCODINGS)


class _Stretch(io.BufferedReader):
    """Part of a file, with a position of its own."""

    def __init__(self, file: io.BufferedIOBase, start: int, stop: int) -> None:
        super().__init__(_RawStretch(file.fileno(), start, stop))


class _RawStretch(io.RawIOBase):
    def __init__(self, descriptor: int, start: int, stop: int) -> None:
        self._descriptor, self._at, self._stop = descriptor, start, stop

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        n_read = os.preadv(self._descriptor, [memoryview(buffer)[: self._stop - self._at]], self._at)
        self._at += n_read
        return n_read


def _opened(file: Source | io.BufferedIOBase, streams: ExitStack) -> io.BufferedIOBase:
    return file if isinstance(file, io.BufferedIOBase) else open_source(file, streams)
