from collections.abc import Callable

from arcwise._core.factors import Factors
from arcwise._core.swapping import ArcSwapping

class OutsideSolver(ArcSwapping):
    def __init__(
        self, factors: Factors, solve: Callable[[Factors, bool], tuple[list[int] | None, bool]], most_scores: int
    ) -> None: ...
