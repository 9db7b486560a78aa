from collections.abc import Sequence

from arcwise._core.scoring.weights import Scorer

MOST_ITEMS: int

class ItemSums(Scorer):
    def __init__(self, inner: Scorer, groups: Sequence[Sequence[Sequence[int]]]) -> None: ...
