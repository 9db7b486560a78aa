import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.labeller import Labeller
from arcwise._core.scoring.weights import Scorer
from arcwise._core.scoring.words import Words
from arcwise._core.transition.oracles import Oracle
from arcwise._core.transition.transitions import System

class BeamRun:
    def __init__(
        self,
        system: System,
        scorer: Scorer,
        labeller: Labeller,
        words: Words,
        *,
        single_root: bool,
        width: int,
        lead: float = ...,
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
