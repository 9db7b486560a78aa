"""Outputs that appear whole or not at all."""

import codecs
import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Literal

from xopen import xopen

from arcwise.errors import ArcwiseError, UsageError

COMPRESSIONS: dict[str, Literal["gz", "bz2", "xz", "zst"]] = {".gz": "gz", ".bz2": "bz2", ".xz": "xz", ".zst": "zst"}


def codec_name(encoding: str) -> str:
    """The standard name of a text encoding."""
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise UsageError(f"unknown encoding {encoding!r}; examples are utf-8, latin-1, cp1252 and utf-16") from None
    return codecs.lookup(encoding).name.removesuffix("-sig")


@contextmanager
def _writing(target: object) -> Iterator[None]:
    """Explains a failure to write. A closed pipe is left to the caller, for whom it is no failure."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ArcwiseError(f"{target}: cannot be written: {error.strerror or error}") from None


def _names_descriptor(path: Path) -> bool:
    """Whether this is the like of /dev/stdout, which may lead to a file that the shell has open."""
    name = os.path.abspath(path)
    return name in ("/dev/stdout", "/dev/stderr") or name.startswith(("/dev/fd/", "/proc/self/fd/"))


@contextmanager
def atomic_path(target: str | os.PathLike[str]) -> Iterator[Path]:
    """A path to write to, which becomes `target` if the block succeeds. For a pipe or device it is `target` itself."""
    name, target = os.fspath(target), Path(target)
    mode = None
    with _writing(target), suppress(FileNotFoundError):
        mode = target.stat().st_mode
    if name.endswith(os.sep) or (mode is not None and stat.S_ISDIR(mode)):
        raise ArcwiseError(f"{name}: this is a folder; name a file in it")
    if mode is not None and (not stat.S_ISREG(mode) or _names_descriptor(target)):
        yield target
        return
    final = Path(os.path.realpath(target))
    if not final.parent.is_dir():
        raise ArcwiseError(f"{target}: the folder {final.parent} does not exist; create it first")
    if mode is not None and not os.access(final, os.W_OK):
        raise ArcwiseError(f"{target}: this file is read-only; remove it or name another")
    temporary = final.with_name(f".{final.name[:40]}.{os.urandom(6).hex()}.tmp")
    try:
        with _writing(target):
            temporary.touch(0o666 if mode is None else 0o600, exist_ok=False)
            permissions = stat.S_IMODE(temporary.stat().st_mode if mode is None else mode)
        yield temporary
        with _writing(target):
            with suppress(OSError):  # some network and FAT file systems have no permissions
                temporary.chmod(permissions)
            temporary.replace(final)
    finally:
        with suppress(OSError):
            temporary.unlink()


class Output:
    """Takes whole lines of UTF-8 and writes them in the output's encoding."""

    def __init__(self, stream: BinaryIO, name: str, encoding: str, *, is_live: bool):
        self._stream = stream
        self._name = name
        self._encoding = encoding
        self._encoder = None if encoding == "utf-8" else codecs.getincrementalencoder(encoding)()
        self._is_live = is_live

    def write(self, text: bytes) -> None:
        if self._encoder:
            try:
                text = self._encoder.encode(text.decode())
            except UnicodeEncodeError as error:
                raise ArcwiseError(
                    f"{self._name}: {error.object[error.start]!r} cannot be written in {self._encoding}; "
                    "convert the input to UTF-8"
                ) from None
        with _writing(self._name):
            rest = memoryview(text)
            while rest:  # under `python -u`, standard output is raw and may take only a part
                rest = rest[self._stream.write(rest) :]
            if self._is_live:
                self._stream.flush()


@contextmanager
def open_output(target: str | os.PathLike[str] | None, encoding: str = "utf-8") -> Iterator[Output]:
    """Writes to `target` through `atomic_path`, compressed as its suffix says; None and "-" are standard output."""
    encoding = codec_name(encoding)
    if target is None or os.fspath(target) == "-":
        yield Output(sys.stdout.buffer, "standard output", encoding, is_live=True)
        return
    compression = COMPRESSIONS.get(Path(target).suffix.lower())
    with atomic_path(target) as path:
        streams = ExitStack()
        try:
            with _writing(target):
                # Appending spares what `>>` has kept in the file behind /dev/stdout.
                stream: BinaryIO = streams.enter_context(io.BufferedWriter(io.FileIO(path, "ab")))
                if compression:
                    stream = streams.enter_context(xopen(stream, "wb", threads=0, format=compression))
            yield Output(stream, os.fspath(target), encoding, is_live=not compression)
        except BaseException:
            with suppress(OSError):
                streams.close()
            raise
        with _writing(target):
            streams.close()
