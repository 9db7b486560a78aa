import numpy as np
from numpy.typing import NDArray

from arcwise._core.decode.arcs import Decoder
from arcwise._core.decode.factors import Factors
from arcwise._core.decode.marginals import Marginals
from arcwise._core.graph.part_scoring import Scoring

class GraphRun:
    decoder: Decoder
    def __init__(
        self,
        scoring: Scoring,
        factors: Factors,
        decoder: Decoder,
        *,
        single_root: bool,
        is_projective: bool,
        beliefs: Marginals | None = None,
    ) -> None: ...
    def parse(
        self, forced: NDArray[np.int32] | None = None, k: int = 0, temperature: float = 0
    ) -> tuple[NDArray[np.int32], NDArray[np.float32], NDArray[np.int32], NDArray[np.float64]]: ...
    def judge(self, heads: NDArray[np.int32], temperature: float) -> NDArray[np.float32]: ...
