from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcwise._core.text.batch import Batch, Field

UNCHANGED: int

class Strings(NamedTuple):
    codes: NDArray[np.int32]
    names: Sequence[str]

type Column = NDArray[np.int32] | Strings

def render(
    batch: Batch,
    columns: Mapping[Field, Column],
    *,
    keep_deps: bool = False,
    untouched: NDArray[np.bool_] | None = None,
    misc: Mapping[str, NDArray[np.float32]] | Sequence[tuple[str, NDArray[np.float32]]] = (),
    comments: Sequence[str] | None = None,
    order: Sequence[int] | NDArray[np.integer] | None = None,
) -> bytes: ...
