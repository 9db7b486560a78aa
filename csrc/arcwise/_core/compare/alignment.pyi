import numpy as np
from numpy.typing import NDArray

UNALIGNED: int
MAX_REGION: int

class RegionTooLong(Exception): ...

class Tokenisation:
    def __init__(
        self,
        starts: NDArray[np.int64],
        ends: NDArray[np.int64],
        is_multiword: NDArray[np.bool_],
        forms: NDArray[np.int32],
    ) -> None: ...

def align(gold: Tokenisation, system: Tokenisation) -> NDArray[np.int32]: ...
