from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.program import Program
from arcwise._core.scoring.weights import Scorer
from arcwise._core.scoring.words import Words

# Vectors have one row for each row of `Words.table`, and may be a slice of the columns of a larger array.
type _Floats = NDArray[np.float32]
type _Slot = tuple[int, _Floats]  # a register of the program, and the rows that it chooses among

def use_vector_path(name: str) -> None: ...

class ArcScorer(Scorer):
    # heads[h] . deps[d] + by_distance[reach + clip(h - d, -reach, reach)]; the root counts as distance 0.
    def __init__(self, words: Words, heads: _Floats, deps: _Floats, by_distance: _Floats) -> None: ...

class SlotScorer(Scorer):
    # concatenate(relu(sum of slots and embeddings), a * b for each product) @ weights[input, output] + bias.
    # With Program([], []), registers 0 and 1 are an arc's head and dependent. A Labeller needs `is_wide`.
    def __init__(
        self,
        words: Words,
        program: Program,
        slots: Sequence[_Slot],
        weights: _Floats,
        bias: _Floats,
        *,
        products: Sequence[tuple[_Slot, _Slot]] = (),
        embeddings: Sequence[_Slot] = (),
        is_wide: bool = False,
    ) -> None: ...

class FloatDense:
    n_inputs: int
    n_outputs: int
    def __init__(self, weights: _Floats, bias: _Floats, slope: float = 1) -> None: ...
    def __call__(self, values: _Floats) -> _Floats: ...
