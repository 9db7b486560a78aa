"""Where work runs: in as many threads as this process has CPUs, or (see `arcwise.cluster`) on other machines."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import product
from pathlib import Path
from typing import Protocol

BLOCKS_PER_TASK = 8  # of input, so that a scheduler's cost for each task is small beside the parsing


class Pause(Enum):
    """Stands among the items of `ordered_map` where the next one may be long in coming."""

    PAUSE = 0


def usable_cpus() -> int:
    """The CPUs in the affinity mask, or fewer if a cgroup quota allows less."""
    n_cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, math.ceil(min(n_cpus, cgroup_quota())))


def cgroup_quota(membership: Path = Path("/proc/self/cgroup"), mount: Path = Path("/sys/fs/cgroup")) -> float:
    """The tightest quota, in CPUs, of this process's cgroups (v1 or v2) and their ancestors; infinite if none."""
    quota = math.inf
    for entry in _read(membership).splitlines():
        _, controllers, path = entry.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        files = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
        group = Path(path.lstrip("/"))
        # Where the kernel lists "cpuacct,cpu", systemd still mounts "cpu,cpuacct", and links "cpu" to it.
        hierarchies = {controllers, "cpu,cpuacct", "cpu"} if controllers else {""}
        for hierarchy, folder in product(hierarchies, (group, *group.parents)):
            numbers = " ".join(_read(mount / hierarchy / folder / name) for name in files).split()
            if len(numbers) == 2 and all(number.isdigit() for number in numbers):  # "max" and -1 mean no limit
                quota = min(quota, int(numbers[0]) / int(numbers[1]))
    return quota


def _read(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""


def ordered_map[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item | Pause], *, threads: int
) -> Iterator[Result]:
    """Like `map`: results and errors, those of `items` too, come in order. At most two items a thread are in hand.

    At a pause, every result so far is delivered before the next item is asked for.
    """
    if threads <= 1:
        yield from (function(item) for item in items if not isinstance(item, Pause))
        return

    from concurrent.futures import Future, ThreadPoolExecutor

    pending: deque[Future[Result]] = deque()

    def deliver(n_left: int) -> Iterator[Result]:
        while len(pending) > n_left:
            yield pending.popleft().result()

    pool = ThreadPoolExecutor(threads)
    remaining = iter(items)
    try:
        while True:
            try:
                item = next(remaining)
            except StopIteration:
                break
            except Exception:
                yield from deliver(0)
                raise
            if isinstance(item, Pause):
                yield from deliver(0)
            else:
                pending.append(pool.submit(function, item))
                yield from deliver(2 * threads - 1)
        yield from deliver(0)
    finally:
        pool.shutdown(cancel_futures=True)


class Workers(Protocol):
    def map[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item | Pause], *, per_task: int = 1
    ) -> Iterator[Result]:
        """As `ordered_map`. For a cluster, all must be picklable, and `per_task` items travel together."""


@dataclass(frozen=True)
class Threads:
    n_threads: int

    def map[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item | Pause], *, per_task: int = 1
    ) -> Iterator[Result]:
        return ordered_map(function, items, threads=self.n_threads)
