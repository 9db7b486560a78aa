"""A file with the state of a training run, from which it can go on."""

import os
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from arcwise.errors import ArcwiseError, UsageError
from arcwise.progress import SILENT, Progress
from arcwise.system import storage
from arcwise.system.files import check_output
from arcwise.system.storage import CHECKPOINT, Component

BLOCK_SUFFIX = ".block"


class Checkpoint:
    """Holds one state for each phase of training, and saves them after an epoch if `interval` seconds have passed.

    A state's arrays are the learners' own, not copies, so they are of no use between `begin_epoch` and `keep`.
    """

    def __init__(self, path: str | os.PathLike[str], *, resume: bool = False, interval: float = 0) -> None:
        self.path, self.resume, self.interval = path, resume, interval
        self.folder = Path(f"{os.fspath(path)}.labelled")  # for blocks of labelled text, if there are any
        self._contents = Component("checkpoint")
        self.is_resumed = False
        self._progress = SILENT
        self._condition = threading.Condition()
        self._last_save = time.monotonic()
        self._is_unsaved = self._is_changing = self._is_halted = False

    def open(self, identity: Mapping[str, Any], progress: Progress) -> None:
        """Goes on from the file if it is this run's. One from any other run is refused if asked to `resume`.

        `identity` is all that the model depends on.
        """
        check_output(self.path, CHECKPOINT)
        self._progress, self._last_save = progress, time.monotonic()
        self._contents = Component("checkpoint", msgspec.json.decode(msgspec.json.encode(identity)))
        if not storage.is_model(self.path, CHECKPOINT):
            if self.resume:
                progress.note(f"there is no {self.path}, so training starts from the beginning")
            return
        try:
            saved = storage.read(self.path, CHECKPOINT)
            if changes := _differences(saved.meta, self._contents.meta):
                raise UsageError(f"{self.path} was made with other data or settings ({', '.join(changes[:5])})")
        except ArcwiseError as error:
            if self.resume:
                raise type(error)(f"cannot resume: {error}; leave out --resume to start again") from None
            progress.warn(f"training starts again, and will replace the checkpoint: {error}")
        else:
            self._contents, self.is_resumed = saved, True
            progress.note(f"resuming from {self.path}")

    def state(self, phase: str) -> Component | None:
        return self._contents.parts.get(phase)

    def begin_epoch(self, phase: str) -> None:
        with self._condition:
            self._condition.wait_for(lambda: not self._is_halted)
            self._is_changing = phase in self._contents.parts

    def attach(self, name: str, state: Component) -> None:
        """Adds something that an epoch has made, to be saved with that epoch."""
        with self._condition:
            self._contents.parts[name] = state

    def keep(self, phase: str, state: Component) -> None:
        with self._condition:
            self._contents.parts[phase] = state
            self._is_unsaved, self._is_changing = True, False
            if time.monotonic() - self._last_save >= self.interval:
                self._save()
            self._condition.notify_all()

    def halt(self) -> None:
        """For another thread, before it ends the process: saves every finished epoch, and lets no new one begin.

        It waits for the running epoch only if the last went unsaved, and so was shorter than the interval.
        """
        with self._condition:
            self._is_halted = True
            self._condition.wait_for(lambda: not (self._is_unsaved and self._is_changing))
            if self._is_unsaved:
                self._save()

    def remove(self) -> None:
        """For when the model is saved."""
        with self._condition:
            self._is_unsaved = False
            for path in (self.path, *self.folder.glob(f"*{BLOCK_SUFFIX}")):
                if storage.is_model(path, CHECKPOINT):
                    with suppress(FileNotFoundError):
                        os.remove(path)
            with suppress(OSError):
                self.folder.rmdir()

    def _save(self) -> None:
        try:
            storage.save(self._contents, self.path, CHECKPOINT)
            self._is_unsaved = False
        except ArcwiseError as error:  # the model is far smaller, and may still fit
            self._progress.warn(f"no checkpoint was saved: {error}")
        self._last_save = time.monotonic()


def _differences(old: Any, new: Any, key: str = "") -> list[str]:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return [] if old == new else [key]
    return [
        change
        for name in new | old
        for change in _differences(old.get(name), new.get(name), f"{key}.{name}" if key else name)
    ]
