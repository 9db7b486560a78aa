"""Cuts files and pipes into blocks of whole sentences, decompressed and in UTF-8."""

import codecs
import errno
import io
import os
import re
import select
import stat
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import BinaryIO, Literal, NamedTuple, TypeGuard, cast

from xopen import xopen

from arcwise._core.text.scanner import MAX_SENTENCE_BYTES, count_lines, last_boundary
from arcwise.errors import DataError, UsageError
from arcwise.system.files import FilePath
from arcwise.system.threads import Pause
from arcwise.treebank.columns import Columns


class HeldText(ABC):
    """A treebank in memory."""

    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def to_bytes(self) -> bytes:
        """As CoNLL-U in UTF-8."""


type Source = FilePath | HeldText
"""A path, "-" for standard input, or a `Doc`."""

type Boundary = Callable[[bytearray, int], int]
"""(text, how much of it is known to hold no sentence end) -> the offset after its last whole sentence, or 0."""

type FormatName = Literal["conllu", "conllx", "malttab", "mst", "text", "lines", "raw"]
type Chunks = Iterable[bytes | Pause]
type Cutter = Callable[[Chunks], Iterator["Block | Pause"]]

BLOCK_BYTES = 512 << 10
MOST_LINES = 250_000  # of one sentence, comments included
PATIENCE = 0.025  # seconds that sentences from a pipe wait for their block to fill
BULK_BYTES = 16 << 10  # less than this, in whole lines, may be a question whose answer is awaited

_ENDING = re.compile(rb"</s(entence)?>[ \t]*(\r{0,2}\n|\r(?=[^\r\n]))")

# Undecodable input becomes a byte that is never UTF-8, so that the scanner reports it with its line.
MARK_UNDECODABLE = "arcwise.mark"
codecs.register_error(MARK_UNDECODABLE, lambda error: ("\udcff", cast(UnicodeDecodeError, error).end))


class Place(NamedTuple):
    """Where a block of running text stands in its document."""

    heading: str = "# newdoc\n"
    id_prefix: str = ""  # of each sent_id
    is_followed: bool = False  # by another document
    offset: int = 0  # this and the next in code points
    column: int = 0
    opens_paragraph: bool = True
    is_last: bool = True


class Block(NamedTuple):
    text: bytearray
    file: str
    first_line: int
    source: int = 0  # its number among the inputs
    place: Place | None = None  # if it is running text
    format: FormatName = "conllu"
    columns: Columns | None = None  # unless the text is of arcwise's own making, or has no columns


def source_name(source: Source) -> str:
    if isinstance(source, HeldText):
        return source.name
    return "standard input" if is_standard_input(source) else os.fspath(source)


def is_standard_input(source: Source) -> bool:
    return not isinstance(source, HeldText) and os.fspath(source) == "-"


def is_file(source: Source) -> TypeGuard[FilePath]:
    return not (isinstance(source, HeldText) or is_standard_input(source)) and os.path.isfile(source)


def check_one_pipe(sources: Iterable[Source]) -> None:
    if sum(map(is_standard_input, sources)) > 1:
        raise UsageError("only one of the inputs can be standard input; name files for the others")


def last_line_end(text: bytearray, start: int) -> int:
    """The `Boundary` of one sentence a line. A CR near the end may yet turn out to start CR LF or CR CR LF."""
    return text.rfind(b"\n", start) + 1 or text.rfind(b"\r", max(start - 2, 0), -2) + 1


def last_markup_boundary(text: bytearray, start: int) -> int:
    """The `Boundary` where </s> ends a sentence, as a blank line does."""
    end, at = last_boundary(text, start), len(text)
    while (at := text.rfind(b"</s", max(end, start - 64), at)) >= 0:
        margin = text[max(at - 64, 0) : at].rstrip(b" \t")
        if margin.endswith((b"\n", b"\r")) and (ending := _ENDING.match(text, at)):
            return ending.end()
    return end


def read_blocks(source: Source, encoding: str, cut: Cutter) -> Iterator[Block | Pause]:
    """The blocks of a source, with a pause before each wait for a slow pipe."""
    if isinstance(source, HeldText):
        encoding = "utf-8"
    elif not is_file(source):
        yield Pause.PAUSE
    with ExitStack() as streams:
        raw, name = open_source(source, streams), source_name(source)
        yield from cut(read_chunks(decompressed(raw, name, streams), name, encoding, _pipe_of(raw)))


def in_pieces(
    blocks: Iterable[Block | Pause], size: int, boundary_of: Callable[[Block], Boundary]
) -> Iterator[Block | Pause]:
    """Cuts blocks to about `size` bytes, or to single sentences that are longer."""
    for block in blocks:
        if isinstance(block, Pause):
            yield block
            continue
        start, line, room = 0, block.first_line, size
        while start < len(block.text):
            text = block.text[start : start + room]
            if start + room < len(block.text):
                del text[boundary_of(block)(text, 0) :]
            if text:
                yield block._replace(text=text, first_line=line)
            start, line, room = start + len(text), line + count_lines(text), size if text else 2 * room


def open_source(source: Source, streams: ExitStack) -> io.BufferedIOBase:
    if isinstance(source, HeldText):
        return io.BufferedReader(io.BytesIO(source.to_bytes()))
    with _reading(source_name(source)):
        return _standard_input(streams) if is_standard_input(source) else streams.enter_context(open(source, "rb"))


def decompressed(raw: io.BufferedIOBase, name: str, streams: ExitStack) -> io.BufferedIOBase:
    """`raw` itself, unless its first bytes tell of a compression."""
    with _reading(name):
        stream = cast(io.BufferedIOBase, xopen(cast(BinaryIO, raw), "rb", threads=0))
    return stream if stream is raw else streams.enter_context(stream)


def read_chunks(
    stream: io.BufferedIOBase, name: str, encoding: str, pipe: int | None = None
) -> Iterator[bytes | Pause]:
    """In UTF-8. `pipe` is the descriptor behind `stream`, if reading it can block."""
    decoder = None if encoding == "utf-8" else codecs.getincrementaldecoder(encoding)(MARK_UNDECODABLE)
    has_ended = is_stalled = False
    while not has_ended:
        parts, wanted, deadline = list[bytes](), BLOCK_BYTES, time.monotonic() + PATIENCE
        while not has_ended and wanted > 0:
            is_awaited = bool(parts) and BLOCK_BYTES - wanted < BULK_BYTES and parts[-1].endswith(b"\n")
            if pipe is not None and not is_stalled and not _is_ready(pipe, 0 if is_awaited else deadline):
                is_stalled = True
                break
            is_stalled = False
            with _reading(name):
                part = stream.read1(wanted)
                has_ended = not part
                parts.append(decoder.decode(part, has_ended).encode(errors="surrogateescape") if decoder else part)
            wanted -= len(parts[-1])
        yield b"".join(parts)
        if is_stalled:
            yield Pause.PAUSE


def cut_blocks(chunks: Chunks, like: Block, boundary: Boundary) -> Iterator[Block | Pause]:
    """They start at the line of `like`, and differ from it in their text."""
    pending, searched, line = bytearray(), 0, like.first_line
    for chunk in chunks:
        if isinstance(chunk, bytes):
            pending += chunk
            if len(pending) - searched < BLOCK_BYTES:
                continue
        end = boundary(pending, searched)
        if not end and count_lines(pending) > MOST_LINES:  # scanning them would take many times their size
            text = pending[: last_line_end(pending[: 4 * BLOCK_BYTES], 0)]
            yield like._replace(text=text, first_line=line)  # may show a better cause
            cause = f"no blank line in {MOST_LINES:,} lines from here; one must end each sentence"
            raise DataError(cause, file=like.file, line=line)
        if not end and len(pending) > MAX_SENTENCE_BYTES + BLOCK_BYTES:
            end = len(pending)  # for the scanner to refuse, with the first cause that it finds
        if end:
            text, pending = pending, pending[end:]
            del text[end:]
            first_line, line = line, line + count_lines(text)
            yield like._replace(text=text, first_line=first_line)
        searched = len(pending)
        if isinstance(chunk, Pause):
            yield chunk
    if pending:
        yield like._replace(text=pending, first_line=line)


def _is_ready(pipe: int, deadline: float) -> bool:
    return bool(select.select([pipe], [], [], max(0, deadline - time.monotonic()))[0])


def _pipe_of(stream: io.BufferedIOBase) -> int | None:
    try:
        return None if stat.S_ISREG(os.fstat(stream.fileno()).st_mode) else stream.fileno()
    except io.UnsupportedOperation:
        return None


def _standard_input(streams: ExitStack) -> io.BufferedIOBase:
    if sys.stdin is None:
        raise OSError(errno.EBADF, "it is closed")
    if isinstance(sys.stdin.buffer, io.BufferedReader):
        return sys.stdin.buffer
    reader = io.BufferedReader(cast(io.RawIOBase, sys.stdin.buffer))  # a program has put its own stream there
    streams.callback(reader.detach)
    return reader


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except EOFError:
        raise DataError("the compressed file ends early; copy or download it again", file=name) from None
    except UnicodeError as error:
        raise DataError(f"cannot be decoded ({error}); check --encoding", file=name, line=1) from None
    except MemoryError:
        raise
    except Exception as error:  # the decompressors' errors share no narrower class
        if isinstance(error, OSError) and error.strerror:
            raise DataError(f"cannot be read: {error.strerror}", file=name) from None
        raise DataError(f"the compressed file is damaged ({error}); copy or download it again", file=name) from None
