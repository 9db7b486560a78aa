from arcwise._core.decode.factors import Factors
from arcwise._core.decode.marginals import Marginals
from arcwise._core.decode.swapping import ArcSwapping

class BeliefPropagation(ArcSwapping):
    marginals: Marginals
    def __init__(self, factors: Factors, n_iterations: int, temperature: float) -> None: ...
