"""Scores within each bin of a factor: precision by the system's bin, recall by the gold one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from arcwise.evaluation.annotation import Flags
from arcwise.evaluation.comparison import Comparison
from arcwise.evaluation.factors import Bins, Factor
from arcwise.evaluation.schemes import Scheme


class Tally(NamedTuple):
    """One system's counts in one bin."""

    gold_words: int = 0
    right_heads: int = 0  # of `gold_words`
    recalled: int = 0  # of `gold_words`, with the right head and label
    system_words: int = 0
    precise: int = 0  # of `system_words`, with the right head and label

    @property
    def metrics(self) -> dict[str, float | None]:
        """Percentages, or None where there is nothing to divide by."""
        recall = _percentage(self.recalled, self.gold_words)
        return {
            "UAS": _percentage(self.right_heads, self.gold_words),
            "LAS": recall,
            "precision": _percentage(self.precise, self.system_words),
            "recall": recall,
            "F1": _percentage(self.recalled + self.precise, self.gold_words + self.system_words),
        }

    def as_dict(self) -> dict[str, Any]:
        rounded = {name: value and round(value, 2) for name, value in self.metrics.items()}
        return {"gold_words": self.gold_words, "system_words": self.system_words, **rounded}


@dataclass(frozen=True)
class Breakdown:
    factor: Factor
    bins: dict[str, list[Tally]]  # a tally per system

    @property
    def main_metrics(self) -> tuple[str, str]:
        return ("precision", "recall") if self.factor.is_of_arc else ("UAS", "LAS")

    @property
    def listed_metrics(self) -> tuple[str, ...]:
        return (*self.main_metrics, "F1") if self.factor.name == "label" else self.main_metrics


def tally(comparison: Comparison, gold: Bins, system: Bins) -> dict[str, Tally]:
    is_counted = comparison.is_counted
    is_right = comparison.has_right_arc & is_counted
    # Only the ud scheme lets the words differ, and it counts them all.
    in_system = np.ones(comparison.system.n_words, np.bool_) if comparison.scheme is Scheme.UD else is_counted
    is_right_in_system = np.zeros_like(in_system)
    is_right_in_system[comparison.partners[is_right]] = True
    columns = [
        _count(gold, is_counted),
        _count(gold, comparison.has_right_head & is_counted),
        _count(gold, is_right),
        _count(system, in_system),
        _count(system, is_right_in_system),
    ]
    return {name: Tally(*(column.get(name, 0) for column in columns)) for name in gold.names + system.names}


def break_down(factor: Factor, systems: Sequence[dict[str, Tally]]) -> Breakdown:
    """Leaves empty bins out. Bins that form no scale go from frequent to rare."""
    names = dict.fromkeys(name for system in systems for name in system)
    bins = [(name, [system.get(name, Tally()) for system in systems]) for name in names]
    if not factor.is_ordered:
        bins.sort(key=lambda entry: (-entry[1][0].gold_words, entry[0]))
    return Breakdown(factor, {name: tallies for name, tallies in bins if any(map(any, tallies))})


def _count(bins: Bins, chosen: Flags) -> dict[str, int]:
    return dict(zip(bins.names, np.bincount(bins.codes[chosen], minlength=len(bins.names)).tolist(), strict=True))


def _percentage(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None
