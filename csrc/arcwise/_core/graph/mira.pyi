import numpy as np
from numpy.typing import NDArray

from arcwise._core.graph.graph_run import GraphRun

class Queue:
    def __init__(self, sentences: NDArray[np.int32]) -> None: ...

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
    def find_rivals(self, queue: Queue) -> None: ...
    def update(self, sentences: NDArray[np.int32], largest_step: float) -> None: ...
