"""Outputs that appear whole or not at all."""

import codecs
import io
import os
import stat
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Literal

from xopen import xopen

from arcwise.errors import ArcwiseError, UsageError

COMPRESSIONS: dict[str, Literal["gz", "bz2", "xz", "zst"]] = {".gz": "gz", ".bz2": "bz2", ".xz": "xz", ".zst": "zst"}

_temporaries: set[Path] = set()
_creating = threading.Lock()
XZ_LEVEL = 1  # the usual 6 takes thirty times as long as the fastest parser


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


def _temporary_for(target: str | os.PathLike[str]) -> tuple[Path, Path, int | None] | None:
    """A free name, the file that it will replace, and that file's mode; None for a pipe or device."""
    name, target = os.fspath(target), Path(target)
    mode = None
    with _writing(target), suppress(FileNotFoundError):
        mode = target.stat().st_mode
    if name.endswith(os.sep) or (mode is not None and stat.S_ISDIR(mode)):
        raise ArcwiseError(f"{name}: this is a folder; name a file in it")
    if is_stream(target):
        return None
    final = Path(os.path.realpath(target))
    if not final.parent.is_dir():
        raise ArcwiseError(f"{target}: the folder {final.parent} does not exist; create it first")
    if mode is not None and not os.access(final, os.W_OK):
        raise ArcwiseError(f"{target}: this file is read-only; remove it or name another")
    return final.with_name(f".{final.name[:40]}.{os.urandom(6).hex()}.tmp"), final, mode


def is_stream(path: str | os.PathLike[str]) -> bool:
    """Whether this is a pipe or a device, which is written directly."""
    return os.path.exists(path) and (not os.path.isfile(path) or _names_descriptor(Path(path)))


@contextmanager
def _created(temporary: Path, permissions: int, target: object) -> Iterator[None]:
    try:
        with _creating, _writing(target):
            _temporaries.add(temporary)
            temporary.touch(permissions, exist_ok=False)
        yield
    finally:
        with suppress(OSError):
            temporary.unlink()
        _temporaries.discard(temporary)


def check_writable(target: str | os.PathLike[str]) -> None:
    """Fails now where `atomic_path` would fail after the work."""
    if names := _temporary_for(target):
        with _created(names[0], 0o600, target):
            pass


@contextmanager
def atomic_path(target: str | os.PathLike[str]) -> Iterator[Path]:
    """A path to write to, which becomes `target` if the block succeeds. For a pipe or device it is `target` itself."""
    if (names := _temporary_for(target)) is None:
        yield Path(target)
        return
    temporary, final, mode = names
    with _created(temporary, 0o666 if mode is None else 0o600, target):
        with _writing(target):
            permissions = stat.S_IMODE(temporary.stat().st_mode if mode is None else mode)
        yield temporary
        with _creating, _writing(target):
            with suppress(OSError):  # some network and FAT file systems have no permissions
                temporary.chmod(permissions)
            temporary.replace(final)


def abandon_outputs() -> None:
    """For a process that is about to end without unwinding: removes the unfinished files, and lets none appear."""
    _creating.acquire(timeout=0.2)
    for temporary in list(_temporaries):
        with suppress(OSError):
            temporary.unlink()


def write_whole(target: str | os.PathLike[str], data: bytes) -> None:
    with atomic_path(target) as path, _writing(target):
        path.write_bytes(data)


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
                    level = XZ_LEVEL if compression == "xz" else None
                    stream = streams.enter_context(xopen(stream, "wb", level, threads=0, format=compression))
            yield Output(stream, os.fspath(target), encoding, is_live=not compression)
        except BaseException:
            with suppress(OSError):
                streams.close()
            raise
        with _writing(target):
            streams.close()
