"""The `arcwise` process: what must happen before any heavy import, and after the command."""

import gc
import os
import sys

from arcwise.cli.signals import handle_signals


def main() -> None:
    # OpenBLAS would start a spinning thread for each CPU as NumPy loads; `--threads` is ours to decide.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports allocate many objects and free few; at the usual threshold, collecting is a tenth of a short run.
    gc.set_threshold(20_000)
    handle_signals()

    from arcwise.cli.app import app

    try:
        app(prog_name="arcwise")
    finally:
        _drop_unwritable_output()
        gc.freeze()  # spares the interpreter a last search through every object


def _drop_unwritable_output() -> None:
    """Keeps the interpreter from reporting a closed pipe or a full disk again as it exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
