"""Keeps a picture or a page from taking the place of data."""

import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress

from arcwise.errors import UsageError
from arcwise.storage import is_model

TREEBANK_NAME = re.compile(r"\.conll[ux]?(\.\w+)?$", re.IGNORECASE)


def check_target(target: str, inputs: Iterable[str]) -> None:
    """Refuses a model, an input, and a treebank that a forgotten file name has left after the option."""
    if target == "-" or not os.path.isfile(target):
        return
    if is_model(target):
        raise UsageError(f"{target} is a model, and would be lost; name another file to write")
    for source in inputs:
        with suppress(OSError):  # the reader explains an input that cannot be opened
            if os.path.samestat(os.stat(target), os.stat(sys.stdin.fileno() if source == "-" else source)):
                raise UsageError(f"{target} is an input, and would be lost; name another file to write")
    if TREEBANK_NAME.search(target):
        raise UsageError(f"{target} is named like a treebank, and would be lost; name another file to write")
