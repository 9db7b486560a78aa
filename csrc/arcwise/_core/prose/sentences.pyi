import numpy as np
from numpy.typing import NDArray

def choose_ends(
    odds: NDArray[np.float32], paragraphs: NDArray[np.int32], by_length: NDArray[np.float32]
) -> NDArray[np.bool_]: ...
