"""The transition systems by name, each with its oracle and the features that suit it."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from arcwise._core.transition.loss_oracle import Family, LossOracle
from arcwise._core.transition.oracles import ArcHybridOracle, ArcStandardOracle, Oracle
from arcwise._core.transition.transitions import (
    ArcEager,
    ArcHybrid,
    ArcStandard,
    Covington,
    Planar,
    ProjectiveCovington,
    System,
)

type SystemName = Literal[
    "arc-eager",
    "arc-standard",
    "arc-hybrid",
    "arc-hybrid-swap",
    "attardi",
    "covington",
    "covington-projective",
    "swap-eager",
    "swap-lazy",
    "planar",
    "2-planar",
]


class Recipe(NamedTuple):
    system: Callable[..., System]
    oracle: Callable[[], Oracle]
    features: tuple[str, ...] = ()  # what `auto` stands for among the moves' features
    needs_lifting: bool = False  # can it build no crossing arcs?
    option: str | None = None  # the setting that `system` takes


_STANDARD, _EAGER, _LISTS = ("standard-moves",), ("eager-moves",), ("eager-moves", "list-moves")

SYSTEMS: dict[str, Recipe] = {
    "arc-eager": Recipe(ArcEager, partial(LossOracle, Family.EAGER), _EAGER, True, "allow_reduce"),
    "arc-standard": Recipe(ArcStandard, ArcStandardOracle, _STANDARD, True),
    "arc-hybrid": Recipe(ArcHybrid, ArcHybridOracle, (), True),
    "arc-hybrid-swap": Recipe(partial(ArcHybrid, swap=True), ArcHybridOracle, ("swap-moves",)),
    "attardi": Recipe(partial(ArcStandard, reach=3), ArcStandardOracle, (*_STANDARD, "attardi-moves")),
    "covington": Recipe(Covington, partial(LossOracle, Family.COVINGTON), _LISTS, False, "allow_shift"),
    "covington-projective": Recipe(
        ProjectiveCovington, partial(LossOracle, Family.PROJECTIVE_COVINGTON), _EAGER, True, "allow_shift"
    ),
    "swap-eager": Recipe(partial(ArcStandard, swap=True), partial(ArcStandardOracle, swap=True), _STANDARD),
    "swap-lazy": Recipe(partial(ArcStandard, swap=True), partial(ArcStandardOracle, swap=True, lazy=True), _STANDARD),
    "planar": Recipe(Planar, partial(LossOracle, Family.PLANAR), _LISTS, True),
    "2-planar": Recipe(
        partial(Planar, two_planes=True),
        partial(LossOracle, Family.PLANAR, two_planes=True),
        (*_LISTS, "two-plane-moves"),
    ),
}
