"""The standard streams: messages that cannot act on a terminal, and streams that are closed or full."""

import errno
import io
import os
import sys
from typing import Any, NoReturn

from arcwise.system.escapes import visible


def say(message: str) -> None:
    """Shows one line on standard error. Any part of it may have come from a stranger's file."""
    print(visible(message), file=sys.stderr, flush=True)


class _Closed(io.FileIO):
    """Stands for a stream that the process was started without, and fails only if it is used."""

    def _refuse(self, *arguments: Any) -> NoReturn:
        raise OSError(errno.EBADF, "it is closed", self.name)

    readall = readinto = write = _refuse


class _Forgiving(io.FileIO):
    """Drops what cannot be written: a lost message must not cost the work that it tells of."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data) or len(data)  # None if a non-blocking pipe is full
        except OSError:
            return len(data)


def secure_streams() -> None:
    """Must come before any file is opened, which would take the number of a closed stream."""
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(spare, True)
    os.close(spare)
    sys.stdin = sys.stdin or _closed(0, "r", "standard input")
    sys.stdout = sys.stdout or _closed(1, "w", "standard output")
    encoding = sys.stderr.encoding if sys.stderr else None
    sys.stderr = io.TextIOWrapper(_Forgiving(2, "w", closefd=False), encoding, "backslashreplace", line_buffering=True)


def _closed(descriptor: int, mode: str, name: str) -> io.TextIOWrapper:
    file = _Closed(descriptor, mode, closefd=False)
    file.name = name
    return io.TextIOWrapper(file, "utf-8", write_through=True)


def drop_unwritable_output() -> None:
    """Keeps the interpreter from reporting a closed pipe or a full disk again as it exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
