from collections.abc import Sequence

from arcwise._core.scoring.weights import Scorer

class Mixture(Scorer):
    def __init__(
        self, members: Sequence[Scorer], shares: Sequence[float], outputs: Sequence[Sequence[int]], n_outputs: int
    ) -> None: ...
