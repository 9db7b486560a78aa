"""The `arcwise` process: what must happen before any heavy import, and after the command."""

import gc
import os
import signal
import sys
from types import FrameType

SIGNAL_STATUS = 128  # a shell reports a death by signal N as 128 + N


def main() -> None:
    # OpenBLAS would start a spinning thread for each CPU as NumPy loads; `--threads` is ours to decide.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports allocate many objects and free few; at the usual threshold, collecting is a tenth of a short run.
    gc.set_threshold(20_000)
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:  # respect nohup
            signal.signal(number, _unwind)

    from arcwise.cli.app import app

    try:
        app(prog_name="arcwise")
    finally:
        _drop_unwritable_output()
        gc.freeze()  # spares the interpreter a last search through every object


def _unwind(number: int, frame: FrameType | None) -> None:
    """Exits by an exception, so that temporary files are removed."""
    sys.exit(SIGNAL_STATUS + number)


def _drop_unwritable_output() -> None:
    """Keeps the interpreter from reporting a closed pipe or a full disk again as it exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
