"""`arcwise tag`."""

from typing import Annotated

import typer

import arcwise
from arcwise.cli.options import Encoding, InputFormat, Inputs, Output, PassThrough, Quiet, Threads
from arcwise.cli.progress import show_progress
from arcwise.cli.train import train_tagger

tag = typer.Typer(help="The tagger: UPOS, XPOS, FEATS and lemmas.", no_args_is_help=True)
tag.command("train")(train_tagger)


@tag.command()
def apply(
    model: Annotated[str, typer.Option("--model", "-m", metavar="MODEL", help="A tagger, or a parser that has one.")],
    inputs: Inputs = None,
    output: Output = "-",
    input_format: InputFormat = "conllu",
    threads: Threads = None,
    encoding: Encoding = "utf-8",
    skip_invalid: PassThrough = False,
    quiet: Quiet = False,
) -> None:
    """Tag words.

    Replaces the columns that the tagger learned, and nothing else.

    Examples:
      arcwise tag apply words.conllu -m tagger.model -o tagged.conllu
      echo "Dogs bark ." | arcwise tag apply -m tagger.model --format text
    """
    tagger = arcwise.load_tagger(model)
    with show_progress(quiet=quiet, writes_stdout=output == "-") as progress:
        tagger.tag_files(
            inputs or ["-"],
            None if output == "-" else output,
            threads=threads,
            encoding=encoding,
            input_format=input_format,
            skip_invalid=skip_invalid,
            progress=progress,
        )
