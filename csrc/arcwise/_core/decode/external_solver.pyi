from collections.abc import Callable

from arcwise._core.decode.factors import Factors
from arcwise._core.decode.swapping import ArcSwapping

class ExternalSolver(ArcSwapping):
    def __init__(
        self, factors: Factors, solve: Callable[[Factors, bool], tuple[list[int] | None, bool]], most_scores: int
    ) -> None: ...
