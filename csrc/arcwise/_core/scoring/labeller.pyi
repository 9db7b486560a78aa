from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.weights import Scorer
from arcwise._core.scoring.words import Words

FEWEST_OUTPUTS: int

class Labeller:
    def __init__(
        self,
        scorer: Scorer,
        names: Sequence[str],
        on_root: Sequence[bool],
        on_word: Sequence[bool],
        margin: float = 0,
        unique: Sequence[str] = (),
    ) -> None: ...
    def label_trees(
        self,
        words: Words,
        heads: NDArray[np.int32] | None,
        sentences: NDArray[np.int32],
        gold: NDArray[np.int32] | None = None,
        seed: int = 0,
        odds: NDArray[np.float32] | None = None,
        temperature: float = 1,
        limits: tuple[NDArray[np.int32], NDArray[np.bool_]] | None = None,
        groups: NDArray[np.int32] | None = None,
    ) -> NDArray[np.int32]: ...
