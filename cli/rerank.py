"""`arcwise rerank`."""

from typing import Annotated

import typer

import arcwise
from arcwise.cli.options import Columns, Encoding, Output, Quiet, Threads
from arcwise.cli.progress import show_progress


def rerank(
    files: Annotated[list[str], typer.Argument(metavar="FILE", help="Several parsers' trees for the same words.")],
    model: Annotated[str, typer.Option("--model", "-m", metavar="MODEL", help="A graph parser, which scores them.")],
    output: Output = "-",
    threads: Threads = None,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
    quiet: Quiet = False,
) -> None:
    """Choose each sentence's best tree among several parsers' outputs.

    Unlike `vote`, it keeps trees whole.

    Example:
      arcwise rerank a.conllu b.conllu c.conllu -m accurate.model -o best.conllu
    """
    from arcwise.ensemble import reranking

    with show_progress(quiet=quiet, writes_stdout=output == "-") as progress:
        reranking.rerank(
            arcwise.load(model), files, output, threads=threads, encoding=encoding, columns=columns, progress=progress
        )
