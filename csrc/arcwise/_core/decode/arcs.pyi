from typing import Self

import numpy as np
from numpy.typing import NDArray

class Arcs:
    n_words: int
    @classmethod
    def from_matrix(cls, scores: NDArray[np.float32]) -> Self: ...

class Decoder:
    n_proved: int
    def best_tree(self, arcs: Arcs, *, single_root: bool) -> NDArray[np.int32] | None: ...
