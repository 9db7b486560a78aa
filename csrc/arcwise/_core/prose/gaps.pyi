import numpy as np
from numpy.typing import NDArray

from arcwise._core.prose.dictionary import Dictionary
from arcwise._core.prose.units import Units
from arcwise._core.scoring.words import Words

N_KEYS: int
COLUMNS: tuple[str, ...]

class Gaps:
    def __init__(
        self, units: Units, doubts: NDArray[np.uint8], dictionary: Dictionary, kept: NDArray[np.int32]
    ) -> None: ...
    @property
    def words(self) -> Words: ...
    @property
    def doubted(self) -> NDArray[np.int32]: ...
    def cut(self, scores: NDArray[np.float32]) -> NDArray[np.int32]: ...

def survey(units: Units) -> NDArray[np.uint32]: ...
