"""`arcwise tokenize`."""

from typing import Annotated, Any

import typer

import arcwise
from arcwise.cli import options
from arcwise.cli.progress import show_progress
from arcwise.cli.training import trains

tokenize = typer.Typer(help="The tokenizer: tokens, sentences and multiword tokens.", no_args_is_help=True)


@tokenize.command()
@trains(without=["device", "cluster"])
def train(treebanks: options.Treebanks, config: options.Config = "default", **shared: Any) -> arcwise.Model:
    """Train a tokenizer on the files' forms and spacing.

    They need neither tags nor trees.

    Examples:
      arcwise tokenize train train.conllu --dev dev.conllu -m tokenizer.model
      arcwise tokenize train train.conllu -m tokenizer.model --set "abbreviations=[approx., Fig.]"
    """
    return arcwise.train("tokenize", treebanks, config=config, **shared)


@tokenize.command()
def apply(
    model: Annotated[str, typer.Option("--model", "-m", metavar="MODEL", help="A tokenizer, or a model that has one.")],
    inputs: options.Inputs = None,
    output: options.Output = "-",
    input_format: options.InputFormat = None,
    offsets: options.Offsets = False,
    keep_whole: options.KeepWhole = None,
    abbreviations: options.Abbreviations = None,
    threads: options.Threads = None,
    encoding: options.Encoding = "utf-8",
    columns: options.Columns = None,
    skip_invalid: options.PassThrough = False,
    quiet: options.Quiet = False,
) -> None:
    """Cut running text into sentences and words.

    Writes CoNLL-U, from which `arcwise convert --to raw` rebuilds the text exactly.

    Examples:
      arcwise tokenize apply story.txt -m en.model -o words.conllu
      arcwise tokenize apply sentences.txt --format lines -m en.model --offsets
    """
    tokenizer = options.with_lists(arcwise.load(model).up_to("tokenizer"), keep_whole, abbreviations)
    with show_progress(quiet=quiet, writes_stdout=output == "-") as progress:
        tokenizer.parse_files(
            inputs or ["-"],
            output,
            offsets=offsets,
            threads=threads,
            encoding=encoding,
            columns=columns,
            input_format=input_format,
            skip_invalid=skip_invalid,
            progress=progress,
        )
