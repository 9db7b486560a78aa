from arcwise._core.factors import Factors
from arcwise._core.marginals import Marginals
from arcwise._core.swapping import ArcSwapping

class BeliefPropagation(ArcSwapping):
    marginals: Marginals
    def __init__(self, factors: Factors, n_iterations: int, temperature: float) -> None: ...
