import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.weights import Scorer
from arcwise._core.scoring.words import Words

ANY_WORD: int

class Pruner:
    def __init__(self, scorer: Scorer, words: Words, most_heads: int, threshold: float) -> None: ...
    def learn(self, heads: NDArray[np.int32], sentences: NDArray[np.int32], *, rate: float, seed: int) -> None: ...
    def measure(self, heads: NDArray[np.int32]) -> tuple[float, float]: ...
