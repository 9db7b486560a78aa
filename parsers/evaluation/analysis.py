"""Scores, breakdowns, oracles and significance, gathered in one pass over the systems."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from arcwise.evaluation.breakdown import Breakdown, Tally, break_down, tally
from arcwise.evaluation.comparison import Comparison
from arcwise.evaluation.factors import Bins, Factor
from arcwise.evaluation.scores import Evaluation, rounded, score
from arcwise.evaluation.significance import Difference, Outcome, differences, oracles


@dataclass(frozen=True, kw_only=True, repr=False)
class Analysis(Evaluation):
    breakdowns: dict[str, Breakdown]  # by the factor's name
    oracles: dict[str, dict[str, float]]  # empty for one system
    differences: list[Difference]

    def only(self, factors: Iterable[Factor]) -> Analysis:
        return replace(self, breakdowns={factor.name: self.breakdowns[factor.name] for factor in factors})

    def as_dict(self) -> dict[str, Any]:
        """What `arcwise evaluate --json` prints."""
        result = super().as_dict()
        for i, system in enumerate(result["systems"]):
            for factor, breakdown in self.breakdowns.items():
                bins = [{"bin": name, **tallies[i].as_dict()} for name, tallies in breakdown.bins.items()]
                system.setdefault("by", {})[factor] = bins
        if self.oracles:
            result["oracles"] = {level: rounded(scores) for level, scores in self.oracles.items()}
        if self.differences:
            result["significance"] = [pair.as_dict() for pair in self.differences]
        return result


def analyse(comparisons: Iterable[Comparison], factors: Sequence[Factor], *, seed: int = 1) -> Analysis:
    """`comparisons` are what `compare` gives, and `factors` what `choose_factors` does."""
    scores, outcomes = [], []
    gold_bins: dict[Factor, Bins] = {}
    tallies: dict[Factor, list[dict[str, Tally]]] = {factor: [] for factor in factors}
    for comparison in comparisons:
        scheme = comparison.scheme
        scores.append(score(comparison))
        outcomes.append(Outcome(comparison))
        gold_bins = gold_bins or {factor: factor.bins(comparison.gold, scheme) for factor in factors}
        for factor, bins in gold_bins.items():
            tallies[factor].append(tally(comparison, bins, factor.bins(comparison.system, scheme)))
    has_several = len(outcomes) > 1
    return Analysis(
        scheme,
        tuple(scores),
        breakdowns={factor.name: break_down(factor, systems) for factor, systems in tallies.items()},
        oracles=oracles(outcomes) if has_several else {},
        differences=differences([[outcome] for outcome in outcomes], seed) if has_several else [],
    )
