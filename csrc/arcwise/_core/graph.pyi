import numpy as np
from numpy.typing import NDArray

from arcwise._core.arcs import Decoder
from arcwise._core.pruner import Pruner
from arcwise._core.weights import Scorer

class GraphRun:
    def __init__(self, pruner: Pruner, scorer: Scorer, decoder: Decoder, *, single_root: bool) -> None: ...
    def parse(self) -> NDArray[np.int32]: ...
    def find_rivals(
        self, gold: NDArray[np.int32], sentences: NDArray[np.int32], seed: int, rivals: NDArray[np.int32]
    ) -> None: ...
    def update(
        self,
        gold: NDArray[np.int32],
        sentences: NDArray[np.int32],
        seed: int,
        rivals: NDArray[np.int32],
        largest_step: float,
    ) -> None: ...
