from arcwise._core.factors import Factors
from arcwise._core.swapping import ArcSwapping

class DualDecomposition(ArcSwapping):
    def __init__(self, factors: Factors, n_iterations: int) -> None: ...
