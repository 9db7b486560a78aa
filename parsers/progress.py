"""How long jobs tell their caller what is happening."""

import warnings
from collections.abc import Mapping

from arcwise.errors import ArcwiseWarning


class Progress:
    """Ignores every event; the command line overrides these methods to show them."""

    def start(self, task: str, total: int | None, unit: str) -> None:
        """A task begins, and the previous one is over."""

    def advance(self, amount: int) -> None:
        """The current task is `amount` units further."""

    def epoch(self, task: str, number: int, figures: Mapping[str, float]) -> None:
        """An epoch (counted from 1) ended with these figures, such as the scores on dev data."""

    def note(self, message: str) -> None:
        """Something worth knowing."""

    def warn(self, message: str) -> None:
        """Something that may spoil the result; shown even in a quiet run."""


class _Warnings(Progress):
    def warn(self, message: str) -> None:
        warnings.warn(message, ArcwiseWarning, stacklevel=2)


SILENT = Progress()
WARNINGS = _Warnings()  # what the Python API uses unless it is given another
