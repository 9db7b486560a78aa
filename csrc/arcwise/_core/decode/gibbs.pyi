from arcwise._core.decode.factors import Factors
from arcwise._core.decode.marginals import Marginals
from arcwise._core.decode.swapping import ArcSwapping

class Gibbs(ArcSwapping):
    def __init__(
        self, factors: Factors, n_sweeps: int, temperature: float, marginals: Marginals | None = None
    ) -> None: ...
