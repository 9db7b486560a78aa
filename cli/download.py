"""`arcwise download`."""

from pathlib import Path
from typing import Annotated

import typer

from arcwise.cli.options import Quiet
from arcwise.cli.progress import show_progress
from arcwise.cli.streams import say
from arcwise.errors import UsageError


def download(
    treebank: Annotated[str | None, typer.Argument(metavar="TREEBANK", help="A short name, such as en_ewt.")] = None,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FOLDER", help="Where to make the treebank's own folder.")
    ] = ".",
    mirror: Annotated[
        str | None,
        typer.Option("--mirror", metavar="URL", envvar="ARCWISE_UD_MIRROR", help="A server laid out like UD's GitHub."),
    ] = None,
    list_all: Annotated[bool, typer.Option("--list", help="List the treebanks instead.")] = False,
    quiet: Quiet = False,
) -> None:
    """Download a Universal Dependencies treebank, and show its licence.

    Prints the paths of train.conllu, dev.conllu and test.conllu, where
    the treebank has them.

    Examples:
      arcwise download en_ewt
      arcwise download wo_wtb -o treebanks
      arcwise download --list | grep German
    """
    from arcwise.treebank import download as ud

    if list_all:
        typer.echo("\n".join(f"{name}\t{repository}" for name, repository in ud.repositories().items()))
        return
    if treebank is None:
        raise UsageError("name a treebank, such as en_ewt; `arcwise download --list` shows all")
    with show_progress(quiet=quiet) as progress:
        found = ud.download(treebank, Path(output), mirror=mirror or ud.ORIGIN, progress=progress)
        if not found.has_text:
            progress.warn(f"this treebank is published without its words; the README in {found.folder} says more")
    # The licence binds the user, so it is shown even in a quiet run.
    say(found.notice)
    for path in found.files:
        typer.echo(path)
