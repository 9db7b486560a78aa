"""`arcwise induce`."""

import typer

from arcwise.cli.options import Config, Encoding, LeaveOut, NewModel, Overrides, Quiet, Treebanks
from arcwise.cli.train import saving

induce = typer.Typer(help="Learn a grammar from tagged text that has no trees.", no_args_is_help=True)


@induce.command()
def dmv(
    treebanks: Treebanks,
    model: NewModel,
    config: Config = "default",
    overrides: Overrides = None,
    encoding: Encoding = "utf-8",
    skip_invalid: LeaveOut = False,
    quiet: Quiet = False,
) -> None:
    """Learn a parser from tags alone: the Dependency Model with Valence.

    HEAD and DEPREL are never read. `arcwise parse` takes the result.

    Examples:
      arcwise induce dmv tagged.conllu -m dmv.model
      arcwise induce dmv tagged.conllu -m dmv.model -c classic --set tags=xpos
    """
    from arcwise.induction.dmv import train

    with saving(model, quiet) as (progress, save):
        save(
            train(
                treebanks,
                config=config,
                settings=overrides or (),
                encoding=encoding,
                skip_invalid=skip_invalid,
                progress=progress,
            )
        )
