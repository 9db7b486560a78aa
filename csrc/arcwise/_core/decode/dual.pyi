from arcwise._core.decode.factors import Factors
from arcwise._core.decode.swapping import ArcSwapping

class DualDecomposition(ArcSwapping):
    def __init__(self, factors: Factors, n_iterations: int) -> None: ...
