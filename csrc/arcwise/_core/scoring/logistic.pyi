import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.weights import Scorer
from arcwise._core.scoring.words import Words

def log_odds(scorer: Scorer, words: Words) -> NDArray[np.float32]: ...
def learn(
    learner: Scorer, words: Words, gold: NDArray[np.uint8], order: NDArray[np.int32], rate: float, seed: int
) -> None: ...
