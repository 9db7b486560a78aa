"""The kinds of part that a graph parser can score, by their names in settings and models."""

from typing import NamedTuple

from arcwise._core.decode.factors import Kind
from arcwise.features import scopes
from arcwise.features.scopes import Scope


class PartType(NamedTuple):
    kind: Kind
    scope: Scope
    order: int  # the lowest that uses it
    unfit: tuple[str, ...] = ()  # the decoders that cannot score it
    is_global: bool = False


_AUTOMATA = ("chu-liu-edmonds", "eisner", "dual")

PARTS = {
    "arcs": PartType(Kind.ARCS, scopes.ARC, 1),
    "siblings": PartType(Kind.SIBLINGS, scopes.SIBLINGS, 2),
    "grandparents": PartType(Kind.GRANDPARENTS, scopes.GRANDPARENTS, 2),
    "crossings": PartType(Kind.CROSSINGS, scopes.ARC, 2, _AUTOMATA[1:]),
    "grand_siblings": PartType(Kind.GRAND_SIBLINGS, scopes.GRAND_SIBLINGS, 3),
    "tri_siblings": PartType(Kind.TRI_SIBLINGS, scopes.TRI_SIBLINGS, 3),
    "all_siblings": PartType(Kind.ALL_SIBLINGS, scopes.ALL_SIBLINGS, 1, _AUTOMATA, is_global=True),
    "adjacent_heads": PartType(Kind.ADJACENT_HEADS, scopes.ADJACENT_HEADS, 1, _AUTOMATA, is_global=True),
    "valencies": PartType(Kind.VALENCIES, scopes.VALENCIES, 1, _AUTOMATA, is_global=True),
    "sequences": PartType(Kind.SEQUENCES, scopes.SEQUENCES, 1, (*_AUTOMATA, "belief", "ilp"), is_global=True),
}
