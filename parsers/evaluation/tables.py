"""Scores and their analysis as tables of cells, which `typesetting` lays out."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, NamedTuple

from arcwise.evaluation.scores import SEGMENTATION_METRICS, TAG_METRICS, Evaluation
from arcwise.system.file_kinds import TREEBANK_NAME

if TYPE_CHECKING:
    from arcwise.evaluation.analysis import Analysis
    from arcwise.evaluation.significance import Difference

SMALLEST_P = 0.0001
SCHEMES = {
    "ud": "punctuation counts, label subtypes do not",
    "conllx": "punctuation does not count, label subtypes do",
}
SAME_AS_LAS = {"ud": "LAS_base", "conllx": "LAS_full"}
# Those that papers give, in their usual order.
MAIN_METRICS = (*SEGMENTATION_METRICS, *TAG_METRICS, "UAS", "LAS", "undirected", "bracket_F1", "CLAS", "MLAS", "BLEX")


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]  # each starts with a name; the other cells are numbers


class Best(str):
    """A cell with the highest of some systems' scores."""


def percentage(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def p_value(value: float) -> str:
    return f"<{SMALLEST_P}" if value < SMALLEST_P else f"{value:.4f}"


def short_names(paths: Sequence[str]) -> list[str]:
    """Without the folders and extensions, as far as the names stay distinct."""
    bare = [os.path.basename(path) for path in paths]
    for names in [TREEBANK_NAME.sub("", name) or name for name in bare], bare:
        if len(set(names)) == len(set(paths)):
            return names
    return list(paths)


def scheme_title(result: Evaluation) -> str:
    limit = f"punctuation removed, sentences of up to {result.max_length} words"
    return f"Scheme: {result.scheme} ({SCHEMES[result.scheme] if result.max_length is None else limit})"


def telling_metrics(result: Evaluation) -> list[str]:
    """Without the one that equals LAS, and without the segmentation or the tags if every system has them all right."""
    metrics = [name for name in result.systems[0].metrics if name != SAME_AS_LAS[result.scheme]]
    for group in (TAG_METRICS, SEGMENTATION_METRICS):
        if all(system.metrics.get(name, 100) == 100 for system in result.systems for name in group):
            metrics = [name for name in metrics if name not in group]
    return metrics


def main_scores(result: Evaluation, names: Sequence[str]) -> Table:
    telling, systems = telling_metrics(result), result.systems
    metrics = [name for name in MAIN_METRICS if name in telling]
    columns = [
        rivals([own[name] for own in systems], [own.deviations.get(name) for own in systems]) for name in metrics
    ]
    return Table(scheme_title(result), ["system", *metrics], list(zip(names, *columns, strict=True)))


def rivals(scores: Sequence[float | None], deviations: Sequence[float | None] = ()) -> list[str]:
    """The cells of several systems' scores."""
    known = [round(score, 2) for score in scores if score is not None]
    best = percentage(max(known)) if known and max(known) > min(known) else None
    cells = []
    for shown, deviation in zip(map(percentage, scores), deviations or [None] * len(scores), strict=True):
        cells.append((Best if shown == best else str)(shown if deviation is None else f"{shown} ±{deviation:.2f}"))
    return cells


def details(analysis: Analysis, names: Sequence[str], gap: str = " ") -> Iterator[Table]:
    """`gap` stands between a metric and a system's name."""
    suffixes = [gap + name for name in names] if len(names) > 1 else [""]
    for factor, breakdown in analysis.breakdowns.items():
        metrics = breakdown.listed_metrics
        rows = [
            [name, str(tallies[0].gold_words), *_joined(rivals([t.metrics[m] for t in tallies]) for m in metrics)]
            for name, tallies in breakdown.bins.items()
        ]
        header = [factor, "gold_words", *(metric + suffix for metric in metrics for suffix in suffixes)]
        yield Table(breakdown.factor.title, header, rows)
    if analysis.oracles:
        rows = [[level, *map(percentage, scores.values())] for level, scores in analysis.oracles.items()]
        yield Table("Oracles (the best system for each tree, or each arc)", ["oracle", "UAS", "LAS"], rows)
    if analysis.differences:
        name_of = dict(zip((system.file for system in analysis.systems), names, strict=True))
        rows = [[gap.join((name_of[d.file], "-", name_of[d.baseline])), *_cells(d)] for d in analysis.differences]
        header = ["systems", *list(asdict(analysis.differences[0]))[2:]]
        method = ", McNemar's test over words" if "mcnemar_p" in header else " and seeds"
        yield Table(f"Differences (95% bootstrap interval over sentences{method})", header, rows)


def _joined(groups: Iterable[list[str]]) -> list[str]:
    return [cell for group in groups for cell in group]


def _cells(pair: Difference) -> list[str]:
    _, _, metric, gain, low, high, *counts, p = asdict(pair).values()
    return [metric, *(f"{value:+.2f}" for value in (gain, low, high)), *map(str, counts), p_value(p)]
