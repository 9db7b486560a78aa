"""What a whole process costs."""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

_MAXRSS_PER_MB = 1e6 if sys.platform == "darwin" else 1e6 / 1024


class Cost(NamedTuple):
    cpu: float  # user and system seconds
    wall: float
    peak_mb: float  # a child starts with its parent's peak, so the benchmark itself never holds a corpus


def measure(*command: object, repeats: int = 1) -> Cost:
    """The median cost of a command, which must succeed."""
    costs = [_run([str(part) for part in command]) for _ in range(repeats)]
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def _run(command: list[str]) -> Cost:
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log) as child:
            _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - started
        if status:
            log.seek(0)
            sys.exit(f"This failed: {shlex.join(command)}\n{log.read()}")
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / _MAXRSS_PER_MB)
