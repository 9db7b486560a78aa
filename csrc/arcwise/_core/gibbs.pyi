from arcwise._core.factors import Factors
from arcwise._core.marginals import Marginals
from arcwise._core.swapping import ArcSwapping

class Gibbs(ArcSwapping):
    def __init__(
        self, factors: Factors, n_sweeps: int, temperature: float, marginals: Marginals | None = None
    ) -> None: ...
