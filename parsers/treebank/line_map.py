"""Scans a translation whose lines are not the input's, so that every message names a line of the input."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from arcwise._core.text.batch import Batch
from arcwise._core.text.line_formats import relocate
from arcwise._core.text.scanner import undecodable_lines
from arcwise.errors import DataError
from arcwise.treebank.blocks import Block

type LineMap = NDArray[np.int64]
"""[n_sentences, 3]: where each sentence starts in the translation, and the input's lines with its words and heads."""


def scan_mapped(scan: Callable[[bytes], Batch], translation: bytes, line_map: LineMap, block: Block) -> Batch:
    try:
        batch = scan(translation)
    except DataError as error:
        _relocate_errors([error], line_map, block)
        raise
    relocate(batch, line_map)
    if batch.problems:
        _relocate_errors(batch.problems, line_map, block)
    return batch


def _relocate_errors(errors: list[DataError], line_map: LineMap, block: Block) -> None:
    """To the sentence's first line, unless a later one has bad bytes."""
    undecodable = set(undecodable_lines(block.text, block.first_line))
    for error in errors:
        _, first, last = line_map[line_map[:, 0].searchsorted(error.line or 0, "right") - 1].tolist()
        error.line = min(undecodable.intersection(range(first, last + 1)), default=first)
