"""`arcwise induce`."""

from typing import Annotated, Any

import typer

import arcwise
from arcwise.cli.options import Columns, Config, Encoding, LeaveOut, Output, Overrides, Quiet, Treebanks
from arcwise.cli.progress import show_progress
from arcwise.cli.training import trains

induce = typer.Typer(help="Learn a grammar from tagged text that has no trees.", no_args_is_help=True)


@induce.command()
@trains(without=["dev", "weights", "device", "seed", "threads", "cluster"])
def dmv(treebanks: Treebanks, config: Config = "default", **shared: Any) -> arcwise.Model:
    """Learn a parser from tags alone: the Dependency Model with Valence.

    HEAD and DEPREL are never read. `arcwise parse` takes the result.

    Examples:
      arcwise induce dmv tagged.conllu -m dmv.model
      arcwise induce dmv tagged.conllu -m dmv.model -c classic --set tags=xpos
    """
    return arcwise.train("dmv", treebanks, config=config, **shared)


@induce.command()
def ccm(
    treebanks: Treebanks,
    output: Output = "-",
    inputs: Annotated[
        list[str] | None, typer.Option("--apply", metavar="FILE", help="Bracket this file, not TRAIN; repeatable.")
    ] = None,
    config: Config = "default",
    overrides: Overrides = None,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
    skip_invalid: LeaveOut = False,
    quiet: Quiet = False,
) -> None:
    """Learn bracketings from tags alone: the Constituent-Context Model.

    Gives each sentence a comment such as `# brackets = ((1 2) 3)`, and blanks HEAD, DEPREL and DEPS.

    Examples:
      arcwise induce ccm tagged.conllu -o bracketed.conllu
      arcwise induce ccm tagged.conllu --apply test.conllu | arcwise evaluate test.conllu - --max-length 10
    """
    from arcwise.induction.ccm import induce_brackets
    from arcwise.treebank import ReadOptions

    with show_progress(quiet=quiet, writes_stdout=output == "-") as progress:
        induce_brackets(
            treebanks,
            output,
            inputs=inputs or None,
            config=config,
            settings=overrides or (),
            options=ReadOptions(encoding, skip_invalid, columns=columns),
            progress=progress,
        )
