from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.words import Words

def write_tree_columns(
    words: Words,
    heads: NDArray[np.int32] | None,
    labels: NDArray[np.uint32],
    columns: Sequence[tuple[int, int]],
    *,
    is_mirrored: bool,
) -> None: ...
