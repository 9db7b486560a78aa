"""The decoders by name."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from arcwise._core.arcs import Decoder
from arcwise._core.dual import DualDecomposition
from arcwise._core.eisner import Eisner
from arcwise._core.factors import LONG, Factors
from arcwise._core.graph import GraphRun
from arcwise._core.scoring import Scoring
from arcwise._core.spanning import ChuLiuEdmonds
from arcwise._core.swapping import ArcSwapping

DecoderName: TypeAlias = Literal["chu-liu-edmonds", "eisner", "swap", "dual"]


@dataclass(frozen=True)
class Search:
    decoder: DecoderName
    iterations: int
    single_root: bool

    def run(self, scoring: Scoring) -> GraphRun:
        factors = Factors()
        is_projective = self.decoder == "eisner"
        return GraphRun(
            scoring, factors, self._decoder(factors), single_root=self.single_root, is_projective=is_projective
        )

    def _decoder(self, factors: Factors) -> Decoder:
        match self.decoder:
            case "chu-liu-edmonds":
                return ChuLiuEdmonds()
            case "eisner":
                return ArcSwapping(factors, Eisner(LONG), climb=False)
            case "swap":
                return ArcSwapping(factors, ChuLiuEdmonds())
            case "dual":
                return DualDecomposition(factors, self.iterations)
        raise ValueError(f"unknown decoder '{self.decoder}'")
