import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.weights import Scorer
from arcwise._core.scoring.words import Words

def score_words(scorer: Scorer, words: Words, chosen: NDArray[np.integer]) -> NDArray[np.float32]: ...
def learn_words(
    learner: Scorer,
    words: Words,
    chosen: NDArray[np.integer],
    gold: NDArray[np.int32],
    penalties: NDArray[np.int8],
    rate: float,
    seed: int,
) -> None: ...
