"""Progress on standard error: bars on a terminal, a few plain lines in a log."""

import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from arcwise.cli.signals import BEFORE_FORCED_EXIT, registered
from arcwise.cli.streams import say
from arcwise.progress import Progress
from arcwise.system.escapes import visible

if TYPE_CHECKING:
    import rich.progress

LOG_INTERVAL = 60.0  # seconds between the lines of a long task
BAR_DELAY = 0.25  # a task that ends sooner gets no bar, and does not wait for Rich to load


class QuietProgress(Progress):
    """Shows warnings only."""

    def warn(self, message: str) -> None:
        self._show(f"arcwise: warning: {message}")

    def finish(self) -> None:
        """The current task, if any, is complete."""

    def close(self) -> None:
        """Leaves the terminal as it was."""

    def _show(self, line: str) -> None:
        say(line)


class LogProgress(QuietProgress):
    """Shows a line for each epoch or finished task, and one a minute in between."""

    _done: int
    _started: float

    def __init__(self) -> None:
        self._begin("", None, "")

    def start(self, task: str, total: int | None, unit: str) -> None:
        self.finish()
        self._begin(task, total, unit)

    def advance(self, amount: int) -> None:
        self._done += amount
        self._update()

    def epoch(self, task: str, number: int, figures: Mapping[str, float]) -> None:
        if not figures:
            return
        self._has_epochs = True
        scores = (f"{name} {value:{',' if isinstance(value, int) else '.2f'}}" for name, value in figures.items())
        self.note("  ".join([f"{task}, epoch {number}:", *scores]))

    def note(self, message: str) -> None:
        self._last_line = time.monotonic()
        self._show(message)

    def finish(self) -> None:
        self.close()
        if self._done and not self._has_epochs:
            self._show(f"{self._task}: {self._done:,} {self._unit} in {time.monotonic() - self._started:.1f} s")
        self._done = 0

    def _begin(self, task: str, total: int | None, unit: str) -> None:
        self._task, self._total, self._unit = task, total, unit
        self._done = 0
        self._has_epochs = False
        self._started = self._last_line = time.monotonic()

    def _count(self) -> str:
        return f"{self._done:,}{f' of {self._total:,}' if self._total else ''} {self._unit}"

    def _update(self) -> None:
        if time.monotonic() - self._last_line >= LOG_INTERVAL:
            self.note(f"{self._task}: {self._count()} so far")


class BarProgress(LogProgress):
    """Shows the lines of a log, above a bar for the current task."""

    _bar: rich.progress.Progress | None = None

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None

    def _update(self) -> None:
        if self._bar is None and time.monotonic() - self._started >= BAR_DELAY:
            self._open_bar()
        if self._bar is not None:
            self._bar.update(self._bar.task_ids[0], completed=self._done, count=self._count())

    def _open_bar(self) -> None:
        from rich import console, progress

        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TextColumn("{task.fields[count]}", markup=False),
            progress.TimeRemainingColumn() if self._total else progress.TimeElapsedColumn(),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,  # it carries data
        )
        self._bar.add_task(visible(self._task), total=self._total, completed=self._done, count=self._count())
        self._bar.start()

    def _show(self, line: str) -> None:
        if self._bar is None:
            super()._show(line)
        else:
            self._bar.console.out(visible(line), highlight=False)


@contextmanager
def show_progress(*, quiet: bool, writes_stdout: bool = False) -> Iterator[QuietProgress]:
    """The display that suits standard error. No bar is drawn over data that goes to the terminal too."""
    has_room = sys.stderr.isatty() and not (writes_stdout and sys.stdout.isatty())
    progress = QuietProgress() if quiet else BarProgress() if has_room else LogProgress()
    try:
        with registered(BEFORE_FORCED_EXIT, progress.close):
            yield progress
        progress.finish()
    finally:
        progress.close()
