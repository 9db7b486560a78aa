from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import Any

from arcwise._core.decode.arcs import Arcs

LONG: int

class Kind(IntEnum):
    ARCS = 0
    SIBLINGS = 1
    GRANDPARENTS = 2
    GRAND_SIBLINGS = 3
    TRI_SIBLINGS = 4
    CROSSINGS = 5
    ALL_SIBLINGS = 6
    ADJACENT_HEADS = 7
    VALENCIES = 8
    SEQUENCES = 9

class Factors(Arcs):
    def score_with(self, functions: Mapping[Kind, Callable[[int, int, int, int, int], float]]) -> None: ...
    def describe(self) -> dict[str, list[tuple[Any, ...]]]: ...
