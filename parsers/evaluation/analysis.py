"""Scores, breakdowns, oracles and significance, gathered in one pass over the systems."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from arcwise.evaluation.breakdown import Breakdown, Tally, break_down, tally
from arcwise.evaluation.comparison import Comparison
from arcwise.evaluation.factors import Bins, Factor
from arcwise.evaluation.scores import Evaluation, score
from arcwise.evaluation.significance import Difference, Outcome, differences, oracles


@dataclass(frozen=True, kw_only=True, repr=False)
class Analysis(Evaluation):
    breakdowns: dict[str, Breakdown]  # by the factor's name
    oracles: dict[str, dict[str, float]]  # empty for one system
    differences: list[Difference]

    def only(self, factors: Iterable[Factor]) -> Analysis:
        return replace(self, breakdowns={factor.name: self.breakdowns[factor.name] for factor in factors})

    def as_dict(self) -> dict[str, Any]:
        """What `arcwise evaluate --by ... --json` prints."""
        result = super().as_dict()
        for i, system in enumerate(result["systems"]):
            system["by"] = {
                factor: [{"bin": name, **tallies[i].as_dict()} for name, tallies in breakdown.bins.items()]
                for factor, breakdown in self.breakdowns.items()
            }
        if self.oracles:
            result["oracles"] = {level: _rounded(scores) for level, scores in self.oracles.items()}
            result["significance"] = [
                _rounded(asdict(pair)) | {"mcnemar_p": float(f"{pair.mcnemar_p:.3g}")} for pair in self.differences
            ]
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
        differences=differences(outcomes, seed) if has_several else [],
    )


def _rounded(values: dict[str, Any]) -> dict[str, Any]:
    return {name: round(value, 2) if isinstance(value, float) else value for name, value in values.items()}
