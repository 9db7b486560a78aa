import numpy as np
from numpy.typing import NDArray

UNROOTED: int

class Forest:
    def __init__(self, heads: NDArray[np.int32]) -> None: ...
    @property
    def depths(self) -> NDArray[np.int32]: ...
    def degrees(self, limit: int) -> NDArray[np.int32]: ...
