from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arcwise._core.prose.dictionary import Dictionary
from arcwise._core.prose.units import Units
from arcwise._core.scoring.words import Words

TOKEN_COLUMNS: tuple[str, ...]
CANDIDATE_COLUMNS: tuple[str, ...]

class Affixes:
    def __init__(self, rules: Sequence[tuple[object, ...]]) -> None: ...

class Tokens:
    def __init__(self, units: Units, spans: NDArray[np.int32], dictionary: Dictionary) -> None: ...
    @property
    def words(self) -> Words: ...
    def match(self, affixes: Affixes) -> tuple[Words, NDArray[np.int32]]: ...
