"""The kinds of part that a graph parser can score, by their names in settings and models."""

from typing import NamedTuple

from arcwise._core.factors import Kind
from arcwise.features import scopes
from arcwise.features.scopes import Scope


class PartType(NamedTuple):
    kind: Kind
    scope: Scope
    order: int  # the lowest that uses it
    fits_automata: bool = True  # can dynamic programs and head automata score it?


PARTS = {
    "arcs": PartType(Kind.ARCS, scopes.ARC, 1),
    "siblings": PartType(Kind.SIBLINGS, scopes.SIBLINGS, 2),
    "grandparents": PartType(Kind.GRANDPARENTS, scopes.GRANDPARENTS, 2),
    "crossings": PartType(Kind.CROSSINGS, scopes.ARC, 2, fits_automata=False),
    "grand_siblings": PartType(Kind.GRAND_SIBLINGS, scopes.GRAND_SIBLINGS, 3),
    "tri_siblings": PartType(Kind.TRI_SIBLINGS, scopes.TRI_SIBLINGS, 3),
}
