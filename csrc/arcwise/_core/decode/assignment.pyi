from collections.abc import Sequence

from arcwise._core.decode.factors import Factors

class Assignment:
    def __init__(self, factors: Factors) -> None: ...
    def score(self, heads: Sequence[int]) -> float: ...
