import numpy as np
from numpy.typing import NDArray

from arcwise._core.decode.arcs import Arcs, Decoder

class KBest:
    def __init__(self, decoder: Decoder) -> None: ...
    def best_trees(self, arcs: Arcs, k: int, *, single_root: bool) -> tuple[NDArray[np.int32], NDArray[np.float64]]: ...
