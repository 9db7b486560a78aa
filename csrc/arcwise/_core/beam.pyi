import numpy as np
from numpy.typing import NDArray

from arcwise._core.labeller import Labeller
from arcwise._core.oracles import Oracle
from arcwise._core.transitions import System
from arcwise._core.weights import Scorer
from arcwise._core.words import Words

class BeamRun:
    def __init__(
        self, system: System, scorer: Scorer, labeller: Labeller, words: Words, *, single_root: bool, width: int
    ) -> None: ...
    def parse(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]: ...
    def learn(
        self,
        oracle: Oracle,
        heads: NDArray[np.int32],
        labels: NDArray[np.int32],
        sentences: NDArray[np.int32],
        *,
        margin: float,
        seed: int,
    ) -> None: ...
