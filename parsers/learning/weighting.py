"""Training files that count for more or less."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from arcwise.errors import UsageError
from arcwise.treebank import Trees
from arcwise.treebank.reader import Sources, listed

MOST_WEIGHT = 1000


def read_weighted(
    files: Sources, weights: Sequence[float] | None, read: Callable[[Sources], Trees]
) -> tuple[Trees, NDArray[np.float64] | None]:
    """The files' sentences, and each one's weight."""
    if weights is None:
        return read(files), None
    if len(weights) != len(listed(files)) or not all(0 < weight <= MOST_WEIGHT for weight in weights):
        raise UsageError(f"--weights takes one number for each training file, above 0 and up to {MOST_WEIGHT}")
    parts = [read(file) for file in listed(files)]
    return Trees.concatenate(parts), np.repeat(np.array(weights, float), [part.batch.n_sentences for part in parts])
