"""The decoders by name."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, Self

from arcwise._core.decode.arcs import Decoder
from arcwise._core.decode.eisner import Eisner
from arcwise._core.decode.factors import LONG, Factors
from arcwise._core.decode.marginals import Marginals
from arcwise._core.decode.spanning import ChuLiuEdmonds
from arcwise._core.decode.swapping import ArcSwapping
from arcwise._core.graph.graph_run import GraphRun
from arcwise._core.graph.part_scoring import Scoring

type DecoderName = Literal[
    "chu-liu-edmonds", "eisner", "swap", "dual", "rerank", "gibbs", "gibbs-marginals", "belief", "ilp"
]

USUAL_ITERATIONS = {"dual": 200, "rerank": 25, "gibbs": 20, "gibbs-marginals": 100, "belief": 8}
MOST_ITERATIONS = 100_000


@dataclass(frozen=True)
class Search:
    decoder: DecoderName
    iterations: int
    single_root: bool
    temperature: float = 0.2  # of sampling and of beliefs
    time_limit: float = 10  # in seconds a sentence, for ilp
    lists_are_projective: bool = False  # for rerank

    def __post_init__(self) -> None:
        if not (1 <= self.iterations <= MOST_ITERATIONS and 1e-3 <= self.temperature <= 1e3 and self.time_limit > 0):
            raise ValueError("impossible settings for the search")

    @property
    def can_prove(self) -> bool:
        return self.decoder in ("dual", "ilp")

    def for_training(self) -> Self:
        """Training needs a tree of high score, quickly."""
        return replace(self, decoder="swap") if self.decoder in ("gibbs-marginals", "belief", "ilp") else self

    def for_judging(self) -> Self:
        """For dev scores and calibration. `ilp` nearly always finds `swap`'s tree, thousands of times slower."""
        return self.for_training() if self.decoder == "ilp" else self

    def run(self, scoring: Scoring) -> GraphRun:
        factors = Factors()
        decoder, beliefs = self.decoder_for(factors)
        is_projective = self.decoder == "eisner"
        return GraphRun(
            scoring, factors, decoder, single_root=self.single_root, is_projective=is_projective, beliefs=beliefs
        )

    def decoder_for(self, factors: Factors) -> tuple[Decoder, Marginals | None]:
        """With the marginals that it leaves behind, if any. The rarer decoders are imported when they are needed."""
        match self.decoder:
            case "chu-liu-edmonds":
                return ChuLiuEdmonds(), None
            case "eisner":
                return ArcSwapping(factors, Eisner(LONG), climb=False), None
            case "swap":
                return ArcSwapping(factors, ChuLiuEdmonds()), None
            case "dual":
                from arcwise._core.decode.dual import DualDecomposition

                return DualDecomposition(factors, self.iterations), None
            case "rerank":
                from arcwise._core.decode.reranking import Reranking

                return Reranking(
                    factors, Eisner(LONG) if self.lists_are_projective else ChuLiuEdmonds(), self.iterations
                ), None
            case "gibbs" | "gibbs-marginals":
                from arcwise._core.decode.gibbs import Gibbs

                marginals = Marginals() if self.decoder == "gibbs-marginals" else None
                return Gibbs(factors, self.iterations, self.temperature, marginals), marginals
            case "belief":
                from arcwise._core.decode.belief import BeliefPropagation

                propagation = BeliefPropagation(factors, self.iterations, self.temperature)
                return propagation, propagation.marginals
            case "ilp":
                from arcwise._core.decode.external_solver import ExternalSolver
                from arcwise.mst import ilp

                return ExternalSolver(factors, partial(ilp.solve, time_limit=self.time_limit), ilp.MOST_SCORES), None
        raise ValueError(f"unknown decoder '{self.decoder}'")
