from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arcwise._core.prose.units import Units
from arcwise.treebank.blocks import Place

def write_tokens(
    units: Units,
    spans: NDArray[np.int32],
    is_end: NDArray[np.uint8],
    expanded: NDArray[np.int32],
    expansions: Sequence[bytes],
    ends: NDArray[np.int32],
    line: int,
    place: Place,
    n_line_ends: int,
    has_ranges: bool,
) -> tuple[bytes, NDArray[np.int64], NDArray[np.int32]]: ...
