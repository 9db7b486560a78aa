"""Where work runs: in this process's threads, or (see `arcwise.cluster`) on other machines."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

from arcwise.threads import Item, Pause, Result, ordered_map

BLOCKS_PER_TASK = 8  # of input, so that a scheduler's cost for each task is small beside the parsing


class Workers(Protocol):
    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item | Pause], *, per_task: int = 1
    ) -> Iterator[Result]:
        """As `ordered_map`. For a cluster, all must be picklable, and `per_task` items travel together."""


@dataclass(frozen=True)
class Threads:
    n_threads: int

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item | Pause], *, per_task: int = 1
    ) -> Iterator[Result]:
        return ordered_map(function, items, threads=self.n_threads)
