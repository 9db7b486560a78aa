from typing import Any

import numpy as np
from numpy.typing import NDArray

LARGEST_WEIGHT: int

def use_vector_path(name: str) -> None: ...

class Dense:
    n_inputs: int
    n_outputs: int
    def __init__(
        self, weights: NDArray[np.int8], scales: NDArray[np.float32], bias: NDArray[np.float32], slope: float = 1
    ) -> None: ...
    def __call__(self, values: NDArray[Any]) -> NDArray[np.float32]: ...

class Lstm:
    n_inputs: int
    n_units: int
    def __init__(
        self, weights: NDArray[np.int8], scales: NDArray[np.float32], bias: NDArray[np.float32], is_backward: bool
    ) -> None: ...
    def __call__(self, values: NDArray[np.uint8], starts: NDArray[np.int32], out: NDArray[np.uint8]) -> None: ...
