"""Exact decoding as an integer linear program, with the flow formulation of Martins et al. (2009)."""

from collections import defaultdict
from collections.abc import Hashable

import numpy as np

from arcwise._core.decode.factors import Factors
from arcwise.errors import UsageError

try:
    import highspy
except ImportError as error:
    raise UsageError("the decoder ilp needs HiGHS; in arcwise's folder, run: pip install '.[ilp]'") from error

EDGE = -1
MOST_SCORES = 100_000  # in one sentence; each takes kilobytes of the solver's memory


class _Program:
    """Maximises over variables from 0 to a bound. Constraints are named, and are sums that must be 0 unless limited."""

    def __init__(self) -> None:
        self.scores: list[float] = []
        self.bounds: list[float] = []
        self.integers: list[int] = []
        self.sums: defaultdict[Hashable, list[tuple[int, float]]] = defaultdict(list)
        self.limits: dict[Hashable, tuple[float, float]] = {}

    def variable(
        self, score: float, terms: dict[Hashable, float], *, bound: float = 1, is_integer: bool = False
    ) -> int:
        variable = len(self.scores)
        self.scores.append(score)
        self.bounds.append(bound)
        self.integers += [variable] * is_integer
        for name, factor in terms.items():
            self.sums[name].append((variable, factor))
        return variable

    def solve(self, time_limit: float) -> tuple[list[float] | None, bool]:
        solver = highspy.Highs()  # type: ignore[no-untyped-call]
        options = {"output_flag": False, "threads": 1, "time_limit": float(time_limit), "mip_rel_gap": 0.0}
        for name, value in options.items():
            solver.setOptionValue(name, value)
        n = len(self.scores)
        solver.addVars(n, np.zeros(n), np.array(self.bounds, float))
        solver.changeColsCost(n, np.arange(n, dtype=np.int32), -np.array(self.scores))
        lows, highs = np.array([self.limits.get(name, (0, 0)) for name in self.sums], float).T.copy()
        starts = np.cumsum([0, *map(len, self.sums.values())], dtype=np.int32)
        variables, factors = np.array([term for terms in self.sums.values() for term in terms]).T.copy()
        solver.addRows(len(lows), lows, highs, len(factors), starts[:-1], variables.astype(np.int32), factors)
        solver.run()  # the relaxation is usually whole already, and is much quicker
        values = np.array(solver.getSolution().col_value)
        if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            return None, False
        if np.abs(values - values.round())[self.integers].max() > 1e-6:
            integers = np.array(self.integers, np.int32)
            solver.changeColsIntegrality(len(integers), integers, np.ones(len(integers), np.uint8))
            solver.setOptionValue("time_limit", max(time_limit - solver.getRunTime(), 0.0))  # its clock starts anew
            solver.run()
            if solver.getInfo().primal_solution_status != highspy.SolutionStatus.kSolutionStatusFeasible:
                return None, False
        return solver.getSolution().col_value, solver.getModelStatus() == highspy.HighsModelStatus.kOptimal


def solve(factors: Factors, single_root: bool, *, time_limit: float) -> tuple[list[int] | None, bool]:
    """The best tree found within the time limit, and whether it is proved the best."""
    parts, n, program = factors.describe(), factors.n_words, _Program()
    arcs = [(int(head), int(dep)) for head, dep, _ in parts["arcs"]]
    for (head, dep), (*_, score) in zip(arcs, parts["arcs"], strict=True):
        program.variable(score, {("head", dep): 1} | ({"root": 1} if single_root and not head else {}), is_integer=True)
        program.limits["head", dep] = program.limits["root"] = program.limits["flow", dep] = (1, 1)

    def tie(name: Hashable, arc: float, factor: float = -1) -> None:
        program.sums[name].append((int(arc), factor))

    # The root sends one unit to each word, along the chosen arcs.
    for arc, (head, dep) in enumerate(arcs):
        program.variable(0, {("flow", dep): 1, ("carries", arc): 1} | ({("flow", head): -1} if head else {}), bound=n)
        tie(("carries", arc), arc, -n)
        program.limits["carries", arc] = (-np.inf, 0)

    # Each side takes one path through its automaton, under its word's arc.
    for side, sibling, dep, parent, score in parts["steps"]:
        terms: dict[Hashable, float] = {("start", side, parent) if sibling == EDGE else ("pass", sibling, parent): 1}
        if dep != EDGE:
            terms |= {("pass", dep, parent): -1, ("reach", dep): 1}
        if parts["triples"]:
            terms |= {("to", side, sibling, dep): 1} if sibling != EDGE else {}
            terms |= {("from", side, sibling, dep): 1} if dep != EDGE else {}
        program.variable(score, terms)
        if sibling == dep == EDGE and parent == EDGE:
            program.limits["start", side, parent] = (1, 1)
        elif sibling == dep == EDGE:
            tie(("start", side, parent), parent)
    for arc in (arc for arc, (head, _) in enumerate(arcs) if head):
        tie(("reach", arc), arc)
    for side, earlier, sibling, dep, score in parts["triples"]:
        program.variable(score, {("from", side, earlier, sibling): -1, ("to", side, sibling, dep): -1})

    # A pair's variable is held to the product of its arcs, from the side that its score pushes it to.
    for index, (a, b, score) in enumerate(parts["pairs"]):
        names = [("pair", index, score > 0 and arc) for arc in (a, b)]
        program.variable(score, dict.fromkeys(names, 1))
        for name, arc in zip(names, (a, b), strict=True):
            tie(name, arc)
            program.limits[name] = (-np.inf, 0) if score > 0 else (-1, np.inf)

    for word, count, score in parts["valencies"]:
        program.variable(score, {("valency", word): 1, ("count", word): count}, is_integer=True)
        program.limits["valency", word] = (1, 1)
    for arc, (head, _) in enumerate(arcs):
        if head and parts["valencies"]:
            tie(("count", head), arc)

    values, is_proved = program.solve(time_limit)
    return None if values is None else [
        head for (head, _), value in zip(arcs, values, strict=False) if value > 0.5
    ], is_proved
