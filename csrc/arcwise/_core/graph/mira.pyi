import numpy as np
from numpy.typing import NDArray

from arcwise._core.graph.graph_run import GraphRun

class Mira:
    def __init__(
        self,
        run: GraphRun,
        annotated: NDArray[np.int32],
        losses: NDArray[np.uint8],
        gold: NDArray[np.int32],
        rivals: NDArray[np.int32],
        seed: int,
    ) -> None: ...
    def find_rivals(self, sentences: NDArray[np.int32]) -> None: ...
    def update(self, sentences: NDArray[np.int32], largest_step: float) -> None: ...
