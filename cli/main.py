"""The `arcwise` process: what must happen before any heavy import, and after the command."""

import gc
import os
import sys

from arcwise.cli.signals import handle_signals
from arcwise.cli.streams import drop_unwritable_output, secure_streams


def main() -> None:
    # OpenBLAS would start a spinning thread for each CPU as NumPy loads; `--threads` is ours to decide.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports allocate many objects and free few; at the usual threshold, collecting is a tenth of a short run.
    gc.set_threshold(20_000)
    secure_streams()
    handle_signals()

    from arcwise.cli.app import app

    try:
        app(prog_name="arcwise")
    finally:
        drop_unwritable_output()
        if "torch" not in sys.modules:  # its Triton would report the objects that are left as leaks
            gc.freeze()  # spares the interpreter a last search through every object
