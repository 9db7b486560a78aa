from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcwise._core.decode.arcs import Decoder
from arcwise._core.text.batch import Batch

class Outcome(NamedTuple):
    heads: NDArray[np.int32]
    labels: NDArray[np.int32]
    n_not_trees: int
    n_extra_roots: int

def elect(
    starts: NDArray[np.int32],
    heads: NDArray[np.int32],
    labels: NDArray[np.int32],
    weights: NDArray[np.int32],
    decoder: Decoder | None,
    *,
    is_projective: bool,
    is_labelled: bool,
    single_root: bool | None,
) -> Outcome: ...
def head_probabilities(batch: Batch) -> NDArray[np.float64]: ...
