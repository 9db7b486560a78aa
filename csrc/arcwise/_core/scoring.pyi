from collections.abc import Mapping

from arcwise._core.factors import Kind
from arcwise._core.pruner import Pruner
from arcwise._core.weights import Scorer

class Scoring: ...

class LinearScoring(Scoring):
    def __init__(self, pruner: Pruner, scorers: Mapping[Kind, Scorer]) -> None: ...
