"""`--log`: a line of JSON for each epoch."""

import json
import os
import time
from collections.abc import Callable, Mapping
from itertools import takewhile
from pathlib import Path

from arcwise.progress import Progress


class EpochLog(Progress):
    """Passes every event on to `shown`. An old log is replaced at the first epoch, or continued if `is_continued`."""

    def __init__(self, path: str, shown: Progress, *, is_continued: Callable[[], bool]) -> None:
        self._path, self._shown = Path("/dev/stdout" if path == "-" else path), shown
        self._is_continued = is_continued
        self._has_old_lines = self._path.is_file() and not self._path.is_relative_to("/dev")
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
            if self._has_old_lines:  # drops the epochs that ran after the checkpoint, and now run again
                repeat = json.dumps(name)[:-1].encode() + b","
                lines = self._path.read_bytes().splitlines(keepends=True) if self._is_continued() else []
                kept = takewhile(lambda old: old.endswith(b"}\n") and not old.startswith(repeat), lines)
                os.truncate(self._path, sum(map(len, kept)))
                self._has_old_lines = False
            with self._path.open("ab") as file:
                file.write(line)
        except OSError as error:
            self.warn(f"{self._path}: epoch {number} cannot be written: {error.strerror}")
