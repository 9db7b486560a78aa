"""`arcwise tune`."""

import os
from typing import Annotated

import typer

import arcwise
from arcwise.cli import options
from arcwise.cli.training import experiment
from arcwise.system.files import check_suffix, open_output


def tune(
    treebanks: options.Treebanks,
    output: Annotated[str, typer.Option("--output", "-o", metavar="BEST.yaml", help="The settings to write, for -c.")],
    dev: Annotated[str | None, typer.Option("--dev", metavar="DEV", help="The file to score each trial on.")] = None,
    parser: Annotated[str, typer.Option("--parser", metavar="PARSER", help=options.PARSER_HELP)] = "malt",
    minutes: Annotated[float, typer.Option("--minutes", metavar="N", help="How long the whole search may take.")] = 5,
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
    """Search for a parser's best settings on dev data.

    It tries transition systems, settings and groups of features, and leaves alone what --set gives. Nothing is
    changed unless the gain exceeds what seeds alone change.

    Example:
      arcwise tune train.conllu --dev dev.conllu --parser malt --minutes 5 -o best.yaml
      arcwise malt train train.conllu -c best.yaml -m my.model
    """
    from arcwise.experiments.tuning import settings_file

    check_suffix(output, [], "settings are YAML, so name the file .yaml")
    reading, settings = {"encoding": encoding, "columns": columns, "skip_invalid": skip_invalid}, overrides or ()
    with (
        open_output(output, inputs=[*treebanks, dev, parser.partition(":")[2] or parser]) as out,
        experiment(quiet, cluster, dev=dev, seed=seed, threads=threads, **reading) as shared,
    ):
        tuning = arcwise.tune(treebanks, parser, minutes=minutes, settings=settings, tagger=tagger, **shared)
        out.write(settings_file(tuning, parser, os.path.dirname(output) or os.curdir, settings, tagger).encode())
        shared["progress"].finish()
        (shared["progress"].note if tuning.n_trials else shared["progress"].warn)(tuning.summary)
