from collections.abc import Mapping

from arcwise._core.decode.factors import Kind
from arcwise._core.graph.pruner import Pruner
from arcwise._core.scoring.weights import Scorer

class Scoring: ...

class LinearScoring(Scoring):
    def __init__(self, pruner: Pruner, scorers: Mapping[Kind, Scorer]) -> None: ...
