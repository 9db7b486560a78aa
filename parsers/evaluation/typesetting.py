"""Tables as text: aligned for a terminal, in LaTeX or Markdown for a paper, or tab-separated for other programs."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from typing import Any

from rich.cells import cell_len

from arcwise.evaluation.tables import Best, Table
from arcwise.system.escapes import in_latex, in_markdown, visible

FORMULA_STARTS = ("=", "+", "-", "@")


def aligned(table: Table) -> str:
    """Without the title."""
    return "\n".join(
        "  ".join(row).rstrip(" ") for row in _padded([[*map(visible, row)] for row in (table.header, *table.rows)])
    )


def markdown(table: Table) -> str:
    header, *rows = _padded(_marked(table, in_markdown, "**{}**"))
    rule = [":" + "-" * (cell_len(header[0]) - 1), *("-" * (cell_len(cell) - 1) + ":" for cell in header[1:])]
    return "\n".join([in_markdown(table.title), "", *(f"| {' | '.join(row)} |" for row in (header, rule, *rows))])


def latex(table: Table) -> str:
    """A `tabular`, which needs the booktabs package."""

    def escaped(cell: str) -> str:
        is_number = re.fullmatch(r"-?[\d.]+( ±[\d.]+)?", cell)
        return cell.replace("-", "$-$").replace("±", r"$\pm$") if is_number else in_latex(cell)

    header, *rows = (rf"  {' & '.join(row)} \\" for row in _padded(_marked(table, escaped, r"\textbf{{{}}}")))
    start = rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}"
    body = r"  \toprule", header, r"  \midrule", *rows, r"  \bottomrule"
    return "\n".join([f"% {visible(table.title)}", start, *body, r"\end{tabular}"])


def _marked(table: Table, escaped: Callable[[str], str], bold: str) -> list[list[str]]:
    rows = table.header, *table.rows
    return [[bold.format(escaped(cell)) if isinstance(cell, Best) else escaped(cell) for cell in row] for row in rows]


def _padded(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    first, *widths = (max(map(cell_len, column)) for column in zip(*rows, strict=True))
    return [[row[0] + " " * (first - cell_len(row[0])), *map(str.rjust, row[1:], widths, strict=True)] for row in rows]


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
        write(system.get("deviations", {}), "deviation", file=system["file"])
        for point in system.get("curve", []):
            write(point, "curve", str(point["training_words"]), system["file"])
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
