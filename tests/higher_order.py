"""Random scores for every kind of part, and the obvious way to add them up for a tree."""

import itertools
import random
from functools import cache, reduce

import numpy as np
from trees import crossings

from arcwise._core.decode.factors import Factors, Kind

NONE = -1


def parts_of(heads):
    """(kind, head, dep, sibling, other, detail) for each part of the tree beyond its arcs."""
    arcs = [(head, dep) for dep, head in enumerate(heads, 1)]
    for pair in crossings(arcs):
        yield from ((Kind.CROSSINGS, *arcs[index], NONE, NONE, 0) for index in pair)
    for (head, dep), (next_head, _) in itertools.pairwise(arcs):
        yield Kind.ADJACENT_HEADS, head, dep, NONE, next_head, 0
    for head, parent in enumerate(heads, 1):
        deps = [dep for other, dep in arcs if other == head]
        yield from ((Kind.ALL_SIBLINGS, head, b, a, NONE, 0) for a, b in itertools.combinations(deps, 2))
        yield Kind.VALENCIES, head, NONE, NONE, NONE, min(len(deps), 6)
        sequence = reduce(lambda total, dep: (total * 1000003 + 2 * dep + (dep > head)) % 2**32, deps, 0)
        yield Kind.SEQUENCES, head, NONE, NONE, NONE, sequence
        for side, outward in enumerate(
            [[dep for dep in deps[::-1] if dep < head], [dep for dep in deps if dep > head]]
        ):
            chain = [NONE, *outward, NONE]
            for i in range(1, len(chain)):
                yield Kind.SIBLINGS, head, chain[i], chain[i - 1], NONE, side
                yield Kind.GRAND_SIBLINGS, head, chain[i], chain[i - 1], parent, side
                if chain[i] != NONE:
                    yield Kind.GRANDPARENTS, head, chain[i], NONE, parent, side
                if i > 1:
                    yield Kind.TRI_SIBLINGS, head, chain[i], chain[i - 1], chain[i - 2], side


class Problem:
    def __init__(self, n, kinds, seed, *, forbidden=0.0, spread=0.5):
        chance = np.random.RandomState(seed)
        self.kinds = kinds
        self.arcs = chance.randn(n + 1, n + 1).astype(np.float32)
        self.arcs[(chance.rand(n + 1, n + 1) < forbidden) & ~np.eye(n + 1, k=1, dtype=bool)] = -np.inf
        self.part = cache(
            lambda kind, *part: random.Random(hash((seed, int(kind), *(x + 2 for x in part)))).gauss(0, spread)
        )
        self.factors = Factors.from_matrix(self.arcs)
        self.factors.score_with({kind: lambda *part, kind=kind: self.part(kind, *part) for kind in kinds})

    def score(self, heads):
        total = float(self.arcs[list(heads), np.arange(1, len(heads) + 1)].sum())
        return total + sum(self.part(*part) for part in _parts(tuple(heads)) if part[0] in self.kinds)


_parts = cache(lambda heads: list(parts_of(heads)))
