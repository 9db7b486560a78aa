"""`arcwise tag`."""

from typing import Annotated, Any

import typer

import arcwise
from arcwise.cli.options import (
    Columns,
    Config,
    Encoding,
    InputFormat,
    Inputs,
    Output,
    PassThrough,
    Quiet,
    Retag,
    Threads,
    Treebanks,
)
from arcwise.cli.progress import show_progress
from arcwise.cli.training import trains

tag = typer.Typer(help="The tagger: UPOS, XPOS, FEATS and lemmas.", no_args_is_help=True)


@tag.command()
@trains(without=["device", "cluster"])
def train(treebanks: Treebanks, config: Config = "default", **shared: Any) -> arcwise.Model:
    """Train a tagger on whichever of UPOS, XPOS, FEATS and LEMMA the files have.

    They need no trees.

    Example:
      arcwise tag train train.conllu --dev dev.conllu -m tagger.model
    """
    return arcwise.train_tagger(treebanks, config=config, **shared)


@tag.command()
def apply(
    model: Annotated[str, typer.Option("--model", "-m", metavar="MODEL", help="A tagger, or a parser that has one.")],
    inputs: Inputs = None,
    output: Output = "-",
    input_format: InputFormat = None,
    retag: Retag = False,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
    skip_invalid: PassThrough = False,
    quiet: Quiet = False,
) -> None:
    """Tag words.

    Fills the empty cells of the columns that the tagger learned, in agreement with the given ones.

    Examples:
      arcwise tag apply words.conllu -m tagger.model -o tagged.conllu
      echo "Dogs bark ." | arcwise tag apply -m tagger.model --format text
    """
    tagger = arcwise.load_tagger(model)
    with show_progress(quiet=quiet, writes_stdout=output == "-") as progress:
        tagger.tag_files(
            inputs or ["-"],
            output,
            retag=retag,
            threads=threads,
            encoding=encoding,
            columns=columns,
            input_format=input_format,
            skip_invalid=skip_invalid,
            progress=progress,
        )
