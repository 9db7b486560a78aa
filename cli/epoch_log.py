"""`--log`: a line of JSON for each epoch."""

import json
import os
import time
from collections.abc import Mapping
from itertools import takewhile
from pathlib import Path

from arcwise.errors import UsageError
from arcwise.files import check_writable
from arcwise.progress import Progress

LINE_START = b'{"task": '


class EpochLog(Progress):
    """Passes every event on to `shown`. An old log is replaced at the first epoch, or continued if `is_continued`."""

    def __init__(self, path: str, shown: Progress, *, is_continued: bool) -> None:
        self._path, self._shown = Path("/dev/stdout" if path == "-" else path), shown
        self._old: list[bytes] | None = None  # None if there is no file to write afresh
        check_writable(self._path)
        if self._path.is_file() and not self._path.is_relative_to("/dev"):
            with self._path.open("rb") as file:
                if not LINE_START.startswith(file.read(len(LINE_START))):
                    raise UsageError(f"{path} exists and is not a training log; choose another name, or remove it")
                file.seek(0)
                self._old = [line for line in file if is_continued and line.endswith(b"}\n")]
        self._since = time.monotonic()

    def start(self, task: str, total: int | None, unit: str) -> None:
        self._since = time.monotonic()
        self._shown.start(task, total, unit)

    def advance(self, amount: int) -> None:
        self._shown.advance(amount)

    def note(self, message: str) -> None:
        self._shown.note(message)

    def warn(self, message: str) -> None:
        self._shown.warn(message)

    def epoch(self, task: str, number: int, figures: Mapping[str, float]) -> None:
        self._shown.epoch(task, number, figures)
        began, self._since = self._since, time.monotonic()
        name = {"task": task, "epoch": number}
        line = json.dumps({**name, "seconds": round(self._since - began, 3), **figures}).encode() + b"\n"
        try:
            if self._old is not None:  # drops the epochs that ran after the checkpoint, and now run again
                repeat = json.dumps(name)[:-1].encode() + b","
                os.truncate(self._path, sum(map(len, takewhile(lambda old: not old.startswith(repeat), self._old))))
                self._old = None
            with self._path.open("ab") as file:
                file.write(line)
        except OSError as error:
            self.warn(f"{self._path}: epoch {number} cannot be written: {error.strerror}")
