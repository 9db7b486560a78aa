"""`arcwise stack`."""

from typing import Annotated, Any

import typer

import arcwise
from arcwise.cli.options import (
    PARSER_HELP,
    Cluster,
    Columns,
    Encoding,
    Folds,
    LeaveOut,
    Output,
    Quiet,
    Seed,
    Threads,
    Treebanks,
    WithTagger,
    WithTokenizer,
)
from arcwise.cli.parse import parse_command
from arcwise.cli.progress import show_progress
from arcwise.cli.training import experiment, trains
from arcwise.errors import UsageError

stack = typer.Typer(help="One parser guided by the trees of others.", no_args_is_help=True)


@stack.command()
@trains()
def train(
    treebanks: Treebanks,
    base: Annotated[str, typer.Option("--base", metavar="PARSER", help=f"The guided parser: {PARSER_HELP}")],
    guides: Annotated[
        list[str] | None, typer.Option("--guide", metavar="PARSER", help="A guide, named likewise; repeatable.")
    ] = None,
    guide_files: Annotated[
        list[str] | None,
        typer.Option("--guide-file", metavar="FILE", help="Any parser's cross-validated trees for TRAIN; repeatable."),
    ] = None,
    dev_guide_files: Annotated[
        list[str] | None, typer.Option("--dev-guide-file", metavar="FILE", help="The same parser's trees for DEV.")
    ] = None,
    folds: Folds = 10,
    tagger: WithTagger = False,
    tokenizer: WithTokenizer = False,
    **shared: Any,
) -> arcwise.Model:
    """Train a parser that sees the trees of its guides.

    One model holds them all; --set changes the base, or as in guide1.epochs=5 a guide.

    Examples:
      arcwise stack train train.conllu -m stack.model --base mst --guide malt
      arcwise stack train train.conllu -m stack.model --base malt:accurate --guide mst --guide old.model
      arcwise stack train train.conllu -m stack.model --base mst --guide-file folds.conllu
    """
    files: Any = {"guide_files": guide_files or (), "dev_guide_files": dev_guide_files or ()}
    return arcwise.stack(
        treebanks, base, guides or (), folds=folds, tagger=tagger, tokenizer=tokenizer, **files, **shared
    )


@stack.command("folds")
def write_folds(
    treebanks: Treebanks,
    guide: Annotated[str, typer.Option("--guide", metavar="PARSER", help=PARSER_HELP)],
    output: Output = "-",
    folds: Folds = 10,
    fold: Annotated[
        int | None, typer.Option("--fold", metavar="I", min=1, help="Only this fold, counted from 1; see `stack join`.")
    ] = None,
    seed: Seed = 1,
    threads: Threads = None,
    cluster: Cluster = None,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
    skip_invalid: LeaveOut = False,
    quiet: Quiet = False,
) -> None:
    """Write the training data with a guide's cross-validated trees.

    The result is a file for `stack train --guide-file`.

    Example:
      arcwise stack folds train.conllu --guide malt -o folds.conllu
    """
    from arcwise.ensemble import stacking

    if fold and cluster:
        raise UsageError("one fold is one task; leave out --fold or --cluster")
    reading = {"encoding": encoding, "columns": columns, "skip_invalid": skip_invalid}
    with experiment(quiet, cluster, seed=seed, threads=threads, **reading) as options:
        stacking.write_folds(treebanks, guide, output, folds=folds, fold=fold, **options)


@stack.command()
def join(
    files: Annotated[list[str], typer.Argument(metavar="FOLD", help="From `stack folds --fold`: all, in order.")],
    treebanks: Annotated[list[str], typer.Option("--train", metavar="TRAIN", help="Their training data; repeatable.")],
    output: Output = "-",
    encoding: Encoding = "utf-8",
    columns: Columns = None,
    skip_invalid: LeaveOut = False,
    quiet: Quiet = False,
) -> None:
    """Join the folds of separate jobs into one guide file.

    Example:
      arcwise stack join fold1.conllu fold2.conllu fold3.conllu --train train.conllu -o folds.conllu
    """
    from arcwise.ensemble import stacking
    from arcwise.treebank import ReadOptions

    with show_progress(quiet=quiet) as progress:
        stacking.join_fold_files(
            treebanks, files, output, ReadOptions(encoding, skip_invalid, columns=columns), progress
        )


stack.command("parse")(parse_command("stack"))
