"""The words that each kind of decision can start its addresses from."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Start(NamedTuple):
    register: int  # the kernel's input register
    link: str | None = None  # if set, the name takes a number: how often to follow this link


class Scope(NamedTuple):
    starts: Mapping[str, Start]
    has_tree: bool  # may templates read the arcs built so far?
    values: Mapping[str, int] = {}  # input registers that hold small numbers instead of addresses
    attributes: Sequence[str] = ()  # the columns of a table that is not made of a treebank's words


_ARC = {"h": Start(0), "d": Start(1)}
_STATE = {"s": Start(2, "below"), "b": Start(3, "after"), "t": Start(4, "below_other"), "n": Start(5, "after")}

MOVE = Scope(_STATE, has_tree=True)
MOVE_LABEL = Scope(_ARC | _STATE, has_tree=True)
TREE_LABEL = Scope(_ARC, has_tree=True)
TAG = Scope({"w": Start(1)}, has_tree=True)
ARC = Scope(_ARC, has_tree=False)

_SIDE = {"side": 4}
SIBLINGS = Scope(_ARC | {"s": Start(2)}, has_tree=False, values=_SIDE)
GRANDPARENTS = Scope(_ARC | {"g": Start(3)}, has_tree=False, values=_SIDE)
GRAND_SIBLINGS = Scope(_ARC | {"s": Start(2), "g": Start(3)}, has_tree=False, values=_SIDE)
TRI_SIBLINGS = Scope(_ARC | {"s": Start(2), "t": Start(3)}, has_tree=False, values=_SIDE)
ALL_SIBLINGS = Scope(_ARC | {"s": Start(2)}, has_tree=False)
ADJACENT_HEADS = Scope(_ARC | {"a": Start(3)}, has_tree=False)
VALENCIES = Scope({"h": Start(0)}, has_tree=False, values={"count": 4})
SEQUENCES = Scope({"h": Start(0)}, has_tree=False, values={"sequence": 4})
