import numpy as np
from numpy.typing import NDArray

from arcwise._core.arcs import Arcs

class Marginals:
    def of(self, arcs: Arcs, *, single_root: bool) -> NDArray[np.float64]: ...

class MatrixTree(Marginals): ...
class InsideOutside(Marginals): ...
