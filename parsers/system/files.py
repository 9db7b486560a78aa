"""Outputs that appear whole or not at all, and never in the place of an input or of another kind of file."""

import codecs
import io
import os
import stat
import sys
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, BinaryIO, Literal

from xopen import xopen

from arcwise.errors import ArcwiseError, DataError, UsageError
from arcwise.system.file_kinds import Kind, kind_of

type FilePath = str | os.PathLike[str]

_DOCUMENTS = "csv doc docx eps gif htm html jpeg jpg json md ods odt pdf png pptx ps rtf svg tex webp xls xlsx xml zip"
DOCUMENTS = frozenset(_DOCUMENTS.split())
COMPRESSIONS: dict[str, Literal["gz", "bz2", "xz", "zst"]] = {".gz": "gz", ".bz2": "bz2", ".xz": "xz", ".zst": "zst"}

_temporaries: set[Path] = set()
_creating = threading.Lock()
XZ_LEVEL = 1  # the usual 6 takes thirty times as long as the fastest parser


def codec_name(encoding: str) -> str:
    """The standard name of a text encoding."""
    try:
        "a".encode(encoding)
    except LookupError, ValueError:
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


def _temporary_for(target: FilePath) -> tuple[Path, Path, int | None] | None:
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
    compression = target.suffix if target.suffix.lower() in COMPRESSIONS else ""
    return final.with_name(f".{final.name[:40]}.{os.urandom(6).hex()}.tmp{compression}"), final, mode


def is_stream(path: FilePath) -> bool:
    """Whether this is a pipe or a device, which is written directly."""
    return os.path.exists(path) and (not os.path.isfile(path) or _names_descriptor(Path(path)))


@contextmanager
def scratch_file(temporary: Path, permissions: int, target: object) -> Iterator[None]:
    """Creates a file that goes when the block ends, or when a signal ends the process."""
    try:
        with _creating, _writing(target):
            _temporaries.add(temporary)
            temporary.touch(permissions, exist_ok=False)
        yield
    finally:
        with suppress(OSError):
            temporary.unlink()
        _temporaries.discard(temporary)


def _status(path: FilePath, standard: IO[str] | None) -> os.stat_result | None:
    """Of a regular file, where "-" stands for a standard stream."""
    with suppress(OSError, ValueError):  # whoever opens it explains what is wrong
        if os.fspath(path) != "-" or standard:
            status = os.stat(standard.fileno() if standard and os.fspath(path) == "-" else path)
            return status if stat.S_ISREG(status.st_mode) else None
    return None


def suffix_of(path: FilePath) -> str:
    """In lower case, and without that of any compression."""
    stem, suffix = os.path.splitext(os.fspath(path).lower())
    return os.path.splitext(stem)[1] if suffix in COMPRESSIONS else suffix


def check_suffix(target: FilePath | None, own: Collection[str], remedy: str) -> None:
    """Refuses a name that promises another program a kind of document which the command does not write."""
    if target and (suffix := suffix_of(target)) not in own and suffix[1:] in DOCUMENTS:
        raise UsageError(f"{target}: the command cannot write {suffix}; {remedy}")


def check_output(
    target: FilePath | None, kind: Kind, inputs: Iterable[FilePath | None] = (), in_place: FilePath | None = None
) -> None:
    """Refuses a target that must not or cannot be written. `open_output` does so too; this can precede long work.

    `in_place` is the input that the output is a whole new version of, and so may replace, but not append to.
    """
    target = "-" if target is None else target
    is_direct = os.fspath(target) == "-" or is_stream(target)
    if existing := _status(target, sys.stdout):
        name = "standard output" if os.fspath(target) == "-" else target
        for source in filter(None, [*inputs, in_place if is_direct else None]):
            if (status := _status(source, sys.stdin)) and os.path.samestat(existing, status):
                which = "standard input" if os.fspath(source) == "-" else source
                raise UsageError(f"{name} is an input ({which}), and would be spoiled; write to another file")
        if existing.st_size and not is_direct:
            with _writing(target):
                found = kind_of(target)
            if found is not kind and found is not Kind.OTHER:
                raise UsageError(f"{target} is {found}, and would be lost; choose another name, or remove it first")
            if found is not kind and kind is not Kind.TREEBANK:
                raise UsageError(f"{target} exists and is not {kind}; choose another name, or remove it first")
    if os.fspath(target) != "-" and (names := _temporary_for(target)):
        with scratch_file(names[0], 0o600, target):
            pass


@contextmanager
def atomic_path(target: FilePath) -> Iterator[Path]:
    """A path to write to, which becomes `target` if the block succeeds. For a pipe or device it is `target` itself."""
    if (names := _temporary_for(target)) is None:
        yield Path(target)
        return
    temporary, final, mode = names
    with scratch_file(temporary, 0o666 if mode is None else 0o600, target):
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


def write_whole(target: FilePath, data: bytes, kind: Kind) -> None:
    """Writes bytes as they are, whatever the suffix."""
    check_output(target, kind)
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
        self.had_input = False  # set by a command that may rightly write nothing, once it has read something

    def write(self, text: bytes) -> None:
        self.had_input |= bool(text)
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
def open_output(
    target: FilePath | None,
    encoding: str = "utf-8",
    kind: Kind = Kind.OTHER,
    inputs: Iterable[FilePath | None] = (),
    in_place: FilePath | None = None,
) -> Iterator[Output]:
    """Writes to `target` through `atomic_path`, compressed as its suffix says; None and "-" are standard output."""
    check_output(target, kind, inputs, in_place)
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
            yield (output := Output(stream, os.fspath(target), encoding, is_live=not compression))
            if not output.had_input and not is_stream(target) and _has_contents(target):
                raise DataError(f"the input is empty, so {target} is left as it was; remove it to get an empty one")
        except BaseException:
            with suppress(OSError):
                streams.close()
            raise
        with _writing(target):
            streams.close()


def _has_contents(path: FilePath) -> bool:
    with suppress(Exception), xopen(path, "rb", threads=0) as file:  # an unreadable file counts too
        return bool(file.read(1))
    return os.path.exists(path)
