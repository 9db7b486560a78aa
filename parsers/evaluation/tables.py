"""An analysis as text: aligned for a terminal, or tab-separated for other programs."""

import csv
import io
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

from arcwise.system.escapes import visible

if TYPE_CHECKING:
    from arcwise.evaluation.analysis import Analysis

FORMULA_STARTS = ("=", "+", "-", "@")
SMALLEST_P = 0.0001


def percentage(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def p_value(value: float) -> str:
    return f"<{SMALLEST_P}" if value < SMALLEST_P else f"{value:.4f}"


def terminal_tables(analysis: Analysis) -> Iterator[tuple[str, str]]:
    """Titles and tables. Systems go by number, since their names would make the columns too wide."""
    files = [system.file for system in analysis.systems]
    marks = [f"[{i}]" for i in range(1, len(files) + 1)] if len(files) > 1 else [""]
    if len(files) > 1:
        yield "Systems", "\n".join(f"{mark} {visible(file)}" for mark, file in zip(marks, files, strict=True))
    for factor, breakdown in analysis.breakdowns.items():
        columns = [(i, metric) for metric in breakdown.main_metrics for i in range(len(files))]
        rows = [[factor, "gold_words", *(metric + marks[i] for i, metric in columns)]]
        for name, tallies in breakdown.bins.items():
            scores = (percentage(tallies[i].metrics[metric]) for i, metric in columns)
            rows.append([visible(name), str(tallies[0].gold_words), *scores])
        yield breakdown.factor.title, _aligned(rows)
    if analysis.oracles:
        rows = [[level, *map(percentage, scores.values())] for level, scores in analysis.oracles.items()]
        yield "Oracles (the best system for each tree, or each arc)", _aligned([["oracle", "UAS", "LAS"], *rows])
        mark_of = dict(zip(files, marks, strict=True))
        rows = [["systems", "metric", "difference", "low", "high", "wins", "losses", "mcnemar_p"]]
        for pair in analysis.differences:
            points = (f"{value:+.2f}" for value in (pair.difference, pair.low, pair.high))
            counts = str(pair.wins), str(pair.losses), p_value(pair.mcnemar_p)
            rows.append([f"{mark_of[pair.file]}-{mark_of[pair.baseline]}", pair.metric, *points, *counts])
        yield "Differences (95% bootstrap interval over sentences, McNemar's test over words)", _aligned(rows)


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    first, *widths = (max(map(cell_len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([name + " " * (first - cell_len(name)), *map(str.rjust, cells, widths, strict=True)])
        for name, *cells in rows
    )


def as_tsv(result: dict[str, Any]) -> str:
    """What `--json` prints, one number a line."""
    text = io.StringIO()
    writer = csv.writer(text, csv.excel_tab, lineterminator="\n")
    writer.writerow(["scheme", "table", "bin", "file", "baseline", "measure", "value"])

    def write(values: dict[str, Any], table: str, name: str = "", file: str = "", baseline: str = "") -> None:
        keys = [_as_text(cell) for cell in (result["scheme"], table, name, file, baseline)]
        writer.writerows([*keys, key, value] for key, value in values.items() if isinstance(value, int | float))

    for system in result["systems"]:
        write(system, "overall", file=system["file"])
        for factor, bins in system.get("by", {}).items():
            for values in bins:
                write(values, factor, values["bin"], system["file"])
    for level, scores in result.get("oracles", {}).items():
        write(scores, "oracle", level)
    for pair in result.get("significance", []):
        write(pair, "significance", pair["metric"], pair["file"], pair["baseline"])
    return text.getvalue()


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell."""
    cell = visible(cell)
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_STARTS) else cell
