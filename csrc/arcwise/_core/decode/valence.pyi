import numpy as np
from numpy.typing import NDArray

type _Tables = tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]

def expect(
    tags: NDArray[np.int32], starts: NDArray[np.int32], scores: _Tables, distance: NDArray[np.float64]
) -> tuple[float, _Tables]: ...
def best_trees(
    tags: NDArray[np.int32], starts: NDArray[np.int32], scores: _Tables, distance: NDArray[np.float64]
) -> NDArray[np.int32]: ...
