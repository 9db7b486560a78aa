from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.program import Program

type _Templates = Sequence[tuple[int, Sequence[tuple[int, int]]]]

def vector_paths() -> list[str]: ...
def use_vector_path(name: str) -> None: ...

class Scorer:
    program: Program
    n_templates: int
    n_outputs: int
    weights: NDArray[Any]
    scale: float
    def __init__(
        self, program: Program, templates: _Templates, n_outputs: int, weights: NDArray[np.int8], scale: float
    ) -> None: ...

class Learner(Scorer):
    weighted_changes: NDArray[np.float32]
    clock: int
    def __init__(self, program: Program, templates: _Templates, n_outputs: int, bits: int, dropout: float) -> None: ...
    def quantise(self) -> tuple[NDArray[np.int8], float]: ...
