"""`arcwise evaluate`."""

import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from arcwise.cli.options import Columns, Encoding
from arcwise.cli.scores import AsJson, AsLatex, AsMarkdown, AsTsv, Scheme, choose_style, print_scores, titled
from arcwise.errors import UsageError
from arcwise.system.escapes import visible
from arcwise.system.file_kinds import Kind
from arcwise.system.files import check_output, check_suffix, open_output

if TYPE_CHECKING:
    from arcwise.evaluation import Comparison, Evaluation
    from arcwise.evaluation.analysis import Analysis


def evaluate(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="The file with the right trees.")],
    systems: Annotated[
        list[str] | None, typer.Argument(metavar="SYSTEM", help="Parsed files; - is standard input.")
    ] = None,
    scheme: Scheme = None,
    as_json: AsJson = False,
    as_tsv: AsTsv = False,
    as_latex: AsLatex = False,
    as_markdown: AsMarkdown = False,
    significance: Annotated[
        bool | None,
        typer.Option(
            "--significance/--no-significance",
            show_default="on, except in a piped table or TSV without --by",
            help="Test several systems against each other.",
        ),
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(
            "--by",
            metavar="FACTOR",
            help="Break scores down by sentence-length, dependency-length, depth, siblings, non-projectivity, pos, "
            "label or all; repeatable.",
        ),
    ] = None,
    report: Annotated[
        str | None,
        typer.Option("--report", metavar="FILE.html", help="Also write a page of curves, confusions and diagrams."),
    ] = None,
    charts: Annotated[
        str | None, typer.Option("--charts", metavar="FOLDER", help="Also save the curves there, each as an SVG file.")
    ] = None,
    max_length: Annotated[
        int | None,
        typer.Option(
            "--max-length", metavar="N", min=1, help="Remove punctuation, and score sentences of up to N words."
        ),
    ] = None,
    baselines: Annotated[
        bool, typer.Option("--baselines", help="Also score the adjacent-word (left- and right-branching) baselines.")
    ] = False,
    seed: Annotated[int, typer.Option("--seed", metavar="N", min=0, help="Seeds the bootstrap.")] = 1,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
) -> None:
    """Score parsed files against gold trees.

    UAS, LAS, LA: words with the right head, head and label, or label.
    LAS_full, LAS_base: LAS with and without label subtypes.
    UEM, LEM, root: sentences with all heads, all arcs, or the root right.
    CLAS, MLAS, BLEX: LAS of content words, alone, with morphology, with lemmas.
    UPOS, XPOS, UFeats, Lemmas: words with the right tags; shown if any are wrong.
    undirected, bracket_P, _R, _F1: arcs either way round, and subtrees' spans;
    shown with --max-length or --baselines.

    Examples:
      arcwise evaluate test.conllu malt.conllu mst.conllu
      arcwise parse test.conllu -m my.model | arcwise evaluate test.conllu -
      arcwise evaluate test.conllu malt.conllu mst.conllu --by depth,label
      arcwise evaluate test.conllu malt.conllu mst.conllu --report errors.html
      arcwise evaluate test.conllu malt.conllu mst.conllu --latex --charts figures
      arcwise evaluate test.conllu dmv.conllu --max-length 10 --baselines
    """
    from arcwise import evaluation

    style = choose_style(json=as_json, tsv=as_tsv, latex=as_latex, markdown=as_markdown)
    if report is not None and (baselines or max_length is not None):
        raise UsageError("--report draws whole parsed files; give --max-length or --baselines in a run without it")
    check_suffix(report, [".html", ".htm"], "a report is a web page, so name it .html")
    systems = systems or []
    check_output(None, Kind.OTHER, [gold, *systems])
    if significance is None:  # scripts read piped tables by line
        significance = bool(by) or style not in ("terminal", "tsv") or (style == "terminal" and sys.stdout.isatty())
    significance = significance and len(systems) + 2 * baselines > 1
    options: dict[str, Any] = {"scheme": scheme, "encoding": encoding, "columns": columns}
    options |= {"max_length": max_length, "baselines": baselines}
    if report is None and charts is None and not by and not significance:
        result = evaluation.evaluate(gold, *systems, **options)
    else:
        comparisons = evaluation.compare(gold, *systems, **options)
        result = replace(_analyse(comparisons, by or [], seed, report, charts, [gold, *systems]), max_length=max_length)
        result = result if significance else replace(result, oracles={}, differences=[])
    _print(result, style, has_details=bool(by) or significance)
    for system in result.systems:
        if system.aligned_words < system.words:
            typer.echo(
                f"arcwise: note: {_shown(system.file)} is tokenised differently: {system.aligned_words} of "
                f"{system.words} gold words align, and the others count as wrong",
                err=True,
            )


def _analyse(
    comparisons: Iterable[Comparison],
    by: list[str],
    seed: int,
    report: str | None,
    charts: str | None,
    inputs: list[str],
) -> Analysis:
    """Writes the report and the charts, if they are wanted."""
    from arcwise.evaluation.analysis import analyse
    from arcwise.evaluation.factors import choose_factors

    if report in ("", "-") or charts in ("", "-"):
        raise UsageError("--report needs a file's name, and --charts a folder's: the scores go to standard output")
    asked, every = choose_factors(by) if by else [], choose_factors("all")
    drawn = [factor for factor in asked if factor.is_ordered] or [factor for factor in every if factor.is_ordered]
    drawn = drawn if charts else []
    if report is None:
        analysis = analyse(comparisons, [*dict.fromkeys(asked + drawn)], seed=seed)
    else:
        from arcwise.evaluation.report import render

        with open_output(report, inputs=inputs) as output:
            kept = list(comparisons)
            analysis = analyse(kept, every, seed=seed)
            output.write(render(analysis, kept).encode())
    if charts:
        _save_charts(analysis.only(drawn), charts, inputs)
    return analysis.only(asked)


def _save_charts(analysis: Analysis, folder: str, inputs: Sequence[str]) -> None:
    from arcwise.evaluation.charts import curves
    from arcwise.evaluation.tables import short_names

    names = short_names([system.file for system in analysis.systems])
    os.makedirs(folder, exist_ok=True)
    for factor, breakdown in analysis.breakdowns.items():
        for metric in breakdown.main_metrics:
            if picture := curves(breakdown, metric, names):
                with open_output(os.path.join(folder, f"{factor}-{metric}.svg"), inputs=inputs) as output:
                    output.write(picture.encode())


def _print(result: Evaluation, style: str, *, has_details: bool) -> None:
    from arcwise.evaluation import tables

    files, analysis = [system.file for system in result.systems], cast("Analysis", result)
    if style != "terminal":
        names = tables.short_names(files)
        details = tables.details(analysis, names) if has_details else ()
        return print_scores(result, [tables.main_scores(result, names), *details], style)
    typer.echo(_table(result))
    if has_details:
        marks = [f"[{i}]" for i in range(1, len(files) + 1)]  # the names would make the columns too wide
        key = "\n".join(f"{mark} {visible(file)}" for mark, file in zip(marks, files, strict=True))
        typer.echo(f"\n{titled('Systems', key)}\n" if len(files) > 1 else "")
        print_scores(result, tables.details(analysis, marks, gap=""), style)


def _shown(file: str) -> str:
    return file if file.isprintable() else repr(file)


def _table(result: Evaluation) -> str:
    """A line per system, whatever the terminal's width. The file comes last, so its spaces shift no column for awk."""
    from arcwise.evaluation.tables import scheme_title, telling_metrics

    metrics = telling_metrics(result)
    rows = [["words", *metrics, "non_trees"]]
    rows += [[str(s.words), *(f"{s[name]:.2f}" for name in metrics), str(s.non_trees)] for s in result.systems]
    files = ["file", *(_shown(s.file) for s in result.systems)]
    widths = [max(len("100.00"), *map(len, column)) for column in zip(*rows, strict=True)]
    header, *lines = (
        " ".join(map(str.rjust, row, widths, strict=True)) + "  " + file for row, file in zip(rows, files, strict=True)
    )
    return "\n".join([scheme_title(result), typer.style(header, bold=True), *lines])
