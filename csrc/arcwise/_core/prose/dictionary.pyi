import numpy as np
from numpy.typing import NDArray

N_FACTS: int

class Dictionary:
    def __init__(self, keys: NDArray[np.uint32], facts: NDArray[np.uint8]) -> None: ...
