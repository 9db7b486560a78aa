import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.weights import Scorer

class Shortcut(Scorer):
    def __init__(self, quick: Scorer, fallback: Scorer, lead: float) -> None: ...

class Imitation(Shortcut):
    def __init__(self, quick: Scorer, fallback: Scorer, rate: float = 0) -> None: ...
    @property
    def leads(self) -> NDArray[np.float32]: ...
