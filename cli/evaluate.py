"""`arcwise evaluate`."""

import json
from collections.abc import Iterable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, cast

import typer

from arcwise.cli.options import Columns, Encoding
from arcwise.errors import UsageError
from arcwise.system.file_kinds import Kind
from arcwise.system.files import check_output, check_suffix, open_output

if TYPE_CHECKING:
    from arcwise.evaluation import Comparison, Evaluation
    from arcwise.evaluation.analysis import Analysis


class SchemeName(StrEnum):
    """Repeats `evaluation.Scheme`, so that help and completion need not load NumPy."""

    UD = "ud"
    CONLLX = "conllx"


TITLES = {
    "ud": "Scheme: ud (punctuation counts, label subtypes do not)",
    "conllx": "Scheme: conllx (punctuation does not count, label subtypes do)",
}
SAME_AS_LAS = {"ud": "LAS_base", "conllx": "LAS_full"}


def evaluate(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="The file with the right trees.")],
    systems: Annotated[
        list[str] | None, typer.Argument(metavar="SYSTEM", help="Parsed files; - is standard input.")
    ] = None,
    scheme: Annotated[
        SchemeName | None,
        typer.Option(
            "--scheme",
            show_default="conllx if GOLD is named .conll or .conllx, else ud",
            help="ud scores punctuation and ignores label subtypes; conllx does the opposite.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
    as_tsv: Annotated[bool, typer.Option("--tsv", help="Print tab-separated values, one number a line.")] = False,
    by: Annotated[
        list[str] | None,
        typer.Option(
            "--by",
            metavar="FACTOR",
            help="Break scores down by sentence-length, dependency-length, depth, siblings, non-projectivity, pos, "
            "label or all; repeatable. Several systems also get oracles and significance.",
        ),
    ] = None,
    report: Annotated[
        str | None,
        typer.Option("--report", metavar="FILE.html", help="Also write a page of curves, confusions and diagrams."),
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
      arcwise evaluate test.conllu dmv.conllu --max-length 10 --baselines
    """
    from arcwise import evaluation

    if as_json and as_tsv:
        raise UsageError("--json and --tsv both say what to print; give one")
    if report is not None and (baselines or max_length is not None):
        raise UsageError("--report draws whole parsed files; give --max-length or --baselines in a run without it")
    check_suffix(report, [".html", ".htm"], "a report is a web page, so name it .html")
    systems = systems or []
    check_output(None, Kind.OTHER, [gold, *systems])
    if report is None:
        result = evaluation.evaluate(
            gold,
            *systems,
            scheme=scheme,
            encoding=encoding,
            columns=columns,
            max_length=max_length,
            baselines=baselines,
            by=by or (),
            seed=seed,
        )
    else:
        comparisons = evaluation.compare(gold, *systems, scheme=scheme, encoding=encoding, columns=columns)
        result = _write_report(report, [gold, *systems], comparisons, by or [], seed)
    _print(result, cast("Analysis", result) if by else None, as_json=as_json, as_tsv=as_tsv)
    for system in result.systems:
        if system.aligned_words < system.words:
            typer.echo(
                f"arcwise: note: {_shown(system.file)} is tokenised differently: {system.aligned_words} of "
                f"{system.words} gold words align, and the others count as wrong",
                err=True,
            )


def _write_report(
    target: str, inputs: list[str], comparisons: Iterable[Comparison], by: list[str], seed: int
) -> Evaluation:
    from arcwise.evaluation import Evaluation
    from arcwise.evaluation.analysis import analyse
    from arcwise.evaluation.factors import choose_factors
    from arcwise.evaluation.report import render

    if target in ("", "-"):
        raise UsageError("--report needs a file's name, such as errors.html: the scores go to standard output")
    factors = choose_factors(by) if by else []
    with open_output(target, inputs=inputs) as output:
        kept = list(comparisons)
        analysis = analyse(kept, choose_factors("all"), seed=seed)
        output.write(render(analysis, kept).encode())
    return analysis.only(factors) if by else Evaluation(analysis.scheme, analysis.systems)


def _print(result: Evaluation, analysis: Analysis | None, *, as_json: bool, as_tsv: bool) -> None:
    if as_json:
        typer.echo(json.dumps(result.as_dict()))
    elif as_tsv:
        from arcwise.evaluation import tables

        typer.echo(tables.as_tsv(result.as_dict()), nl=False)
    else:
        typer.echo(_table(result))
        if analysis:
            from arcwise.evaluation import tables

            for title, table in tables.terminal_tables(analysis):
                typer.echo(f"\n{typer.style(title, bold=True)}\n{table}")


def _shown(file: str) -> str:
    return file if file.isprintable() else repr(file)


def _title(result: Evaluation) -> str:
    if result.max_length is None:
        return TITLES[result.scheme]
    return f"Scheme: {result.scheme} (punctuation removed, sentences of up to {result.max_length} words)"


def _table(result: Evaluation) -> str:
    """A line per system, whatever the terminal's width. The file comes last, so its spaces shift no column for awk."""
    from arcwise.evaluation.scores import SEGMENTATION_METRICS, TAG_METRICS

    metrics = [name for name in result.systems[0].metrics if name != SAME_AS_LAS[result.scheme]]
    for group in (TAG_METRICS, SEGMENTATION_METRICS):
        if all(system.metrics.get(name, 100) == 100 for system in result.systems for name in group):
            metrics = [name for name in metrics if name not in group]
    rows = [["words", *metrics, "non_trees"]]
    rows += [[str(s.words), *(f"{s[name]:.2f}" for name in metrics), str(s.non_trees)] for s in result.systems]
    files = ["file", *(_shown(s.file) for s in result.systems)]
    widths = [max(len("100.00"), *map(len, column)) for column in zip(*rows, strict=True)]
    header, *lines = (
        " ".join(map(str.rjust, row, widths, strict=True)) + "  " + file for row, file in zip(rows, files, strict=True)
    )
    return "\n".join([_title(result), typer.style(header, bold=True), *lines])
