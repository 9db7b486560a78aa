from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

class Origin(IntEnum):
    UNMOVED = -1
    UNNAMED = -2
    COVERED = -3

class Covering(IntEnum):
    NONE = 0
    IGNORE = 1
    LEFT = 2
    RIGHT = 3
    HEAD = 4

def lift_arcs(
    heads: NDArray[np.int32],
    labels: NDArray[np.int32],
    starts: NDArray[np.int32],
    covering: Covering,
    *,
    is_deepest_first: bool,
) -> tuple[NDArray[np.int32], NDArray[np.int32]]: ...
def lower_arcs(
    heads: NDArray[np.int32],
    labels: NDArray[np.int32],
    starts: NDArray[np.int32],
    meanings: NDArray[np.int32],
    counts: NDArray[np.int64],
    *,
    single_root: bool,
) -> tuple[NDArray[np.int32], NDArray[np.int32]]: ...
