import numpy as np
from numpy.typing import NDArray

class Arcs:
    n_words: int
    @staticmethod
    def from_matrix(scores: NDArray[np.float32]) -> Arcs: ...

class Decoder:
    def best_tree(self, arcs: Arcs, *, single_root: bool) -> NDArray[np.int32] | None: ...
