"""Tells a column that was left out from one whose `_` is annotation, as it is for a word without features."""

import numpy as np
from numpy.typing import NDArray

from arcwise._core.text.batch import Batch, Field
from arcwise._core.text.writer import Strings

SURPRISE = 100.0  # in nats: so many empty cells in a row are no accident, even among numbers and symbols
LEAST_SHARE, FEWEST_CELLS = 0.3, 20  # a rarer column may well be empty for pages


def is_empty(column: Strings) -> NDArray[np.bool_]:
    return np.asarray(np.array([name == "_" for name in column.names], bool)[column.codes])


def is_annotated(batch: Batch, column: Strings) -> NDArray[np.bool_]:
    """For each word: not if its file lacks the column, nor in a stretch of sentences that plainly does."""
    lengths, files = np.diff(batch.starts), batch.file_indices
    n_filled = np.add.reduceat(~is_empty(column), batch.starts[:-1], dtype=np.int32)
    has_any = n_filled > 0
    if has_any.all() or not has_any.any():
        return np.repeat(has_any, lengths)
    usual_share = n_filled.sum() / lengths[has_any].sum()
    stretches = (has_any | (np.diff(files, prepend=0) != 0)).cumsum()
    n_empty = np.bincount(stretches, lengths * ~has_any)[stretches]
    is_sparse = usual_share < LEAST_SHARE or n_filled.sum() < FEWEST_CELLS
    is_chance = is_sparse or (usual_share < 1 and n_empty * -np.log1p(-usual_share) < SURPRISE)
    return np.repeat(has_any | is_chance & (np.bincount(files, n_filled) > 0)[files], lengths)


def is_untagged(batch: Batch) -> NDArray[np.bool_]:
    return is_empty(Strings(*batch.strings(Field.UPOS))) & is_empty(Strings(*batch.strings(Field.XPOS)))
