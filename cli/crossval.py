"""`arcwise crossval`."""

from contextlib import ExitStack
from typing import Annotated

import typer

import arcwise
from arcwise.cli import options
from arcwise.cli.scores import AsJson, AsLatex, AsMarkdown, AsTsv, Scheme, choose_style, print_scores
from arcwise.cli.training import experiment
from arcwise.errors import UsageError
from arcwise.system.files import check_suffix, open_output


def crossval(
    treebanks: options.Treebanks,
    parsers: Annotated[
        list[str] | None,
        typer.Option("--parser", metavar="PARSER", show_default="malt", help=f"Repeatable: {options.PARSER_HELP}"),
    ] = None,
    folds: options.Folds = 10,
    seeds: Annotated[
        int, typer.Option("--seeds", metavar="N", min=1, max=1000, help="Train N times, for a mean and a deviation.")
    ] = 1,
    curve: Annotated[bool, typer.Option("--curve", help="Also learn from 1/8, 1/4 and 1/2 of the data.")] = False,
    chart: Annotated[
        str | None, typer.Option("--chart", metavar="FILE.svg", help="Save that learning curve as a picture.")
    ] = None,
    outputs: Annotated[
        list[str] | None,
        typer.Option("--output", "-o", metavar="PARSED", help="Write the first parser's trees; repeat for the next."),
    ] = None,
    as_json: AsJson = False,
    as_tsv: AsTsv = False,
    as_latex: AsLatex = False,
    as_markdown: AsMarkdown = False,
    scheme: Scheme = None,
    tagger: options.WithTagger = False,
    overrides: options.Overrides = None,
    seed: options.Seed = 1,
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    encoding: options.Encoding = "utf-8",
    columns: options.Columns = None,
    skip_invalid: options.LeaveOut = False,
    quiet: options.Quiet = False,
) -> None:
    """Score parsers by cross-validation, with no test file.

    A parser with a tagger is scored from the words alone. Several parsers are tested against each other.

    Examples:
      arcwise crossval train.conllu --parser pipeline -o parsed.conllu
      arcwise crossval train.conllu --parser malt --parser mst --seeds 3
      arcwise crossval train.conllu --curve
    """
    from arcwise.evaluation import tables
    from arcwise.experiments.learning_curves import curve_chart, curve_table
    from arcwise.treebank import Field, as_read, open_treebank

    style = choose_style(json=as_json, tsv=as_tsv, latex=as_latex, markdown=as_markdown)
    parsers, outputs = parsers or ["malt"], outputs or []
    if len(set(outputs)) < len(outputs) or len(outputs) > len(parsers):
        raise UsageError("give each parser at most one -o, with a name of its own")
    if {"", "-"} & {chart, *outputs}:
        raise UsageError("-o and --chart need a file's name: the scores go to standard output")
    check_suffix(chart, [".svg"], "a chart is SVG, so name it .svg")
    reading = {"encoding": encoding, "columns": columns, "skip_invalid": skip_invalid}
    with ExitStack() as stack:
        files = [stack.enter_context(open_treebank(output, treebanks, encoding)) for output in outputs]
        picture = stack.enter_context(open_output(chart, inputs=treebanks)) if chart else None
        with experiment(quiet, cluster, seed=seed, threads=threads, **reading) as shared:
            shared |= {"scheme": scheme, "settings": overrides or (), "tagger": tagger}
            result = arcwise.crossval(
                treebanks, parsers, folds=folds, seeds=seeds, curve=curve or bool(chart), **shared
            )
        for file, parsed in zip(files, result.parses, strict=False):
            file.output.had_input = True
            file.write(as_read(parsed.batch, parsed.rendered(), [*parsed.tags, Field.HEAD, Field.DEPREL]))
        if picture:
            picture.write(curve_chart(result.curves, parsers).encode())
    shown = [tables.main_scores(result, parsers), *tables.details(result, parsers)]
    if result.curves:
        shown.append(curve_table(result.curves, parsers, with_bars=style == "terminal"))
    print_scores(result, shown, style)
