"""`arcwise adapt fine-tune` and `arcwise adapt interpolate`."""

from typing import Annotated

import typer

from arcwise.cli.options import Dev, Encoding, LeaveOut, NewModel, Overrides, Quiet, Seed, Threads, Treebanks
from arcwise.cli.train import saving


def fine_tune(
    treebanks: Treebanks,
    old: Annotated[str, typer.Option("--from", metavar="MODEL", help="A linear parser or a tagger to start from.")],
    model: NewModel,
    dev: Dev = None,
    overrides: Overrides = None,
    seed: Seed = 1,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
    skip_invalid: LeaveOut = False,
    quiet: Quiet = False,
) -> None:
    """Go on training a model on a little new data.

    It keeps its settings and table sizes, and learns new words, tags and labels. A tagger inside is tuned too.

    Example:
      arcwise adapt fine-tune flights.conllu --from web.model -m flights.model
    """
    from arcwise.adaptation import fine_tuning

    with saving(model, quiet, [old]) as (progress, save):
        tuned = fine_tuning.fine_tune(
            old,
            treebanks,
            dev=dev,
            settings=overrides or (),
            seed=seed,
            threads=threads,
            encoding=encoding,
            skip_invalid=skip_invalid,
            progress=progress,
        )
        save(tuned)


def interpolate(
    first: Annotated[str, typer.Argument(metavar="MODEL", help="A linear parser or a tagger.")],
    second: Annotated[str, typer.Argument(metavar="MODEL", help="Another of the same kind.")],
    model: NewModel,
    weight: Annotated[
        float | None,
        typer.Option("--weight", metavar="W", min=0, max=1, show_default="0.5", help="Of the first model."),
    ] = None,
    dev: Annotated[str | None, typer.Option("--dev", metavar="DEV", help="Choose the weight on this file.")] = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Make one model of two, which adds up their scores with weights.

    The result holds both, so it parses about half as fast. Two taggers each tag, and for each word the one whose
    weighted confidence is higher decides.

    Example:
      arcwise adapt interpolate web.model flights.model --dev flights-dev.conllu -m both.model
    """
    from arcwise.adaptation import interpolation

    with saving(model, quiet, [first, second]) as (progress, save):
        save(interpolation.interpolate(first, second, weight=weight, dev=dev, encoding=encoding, progress=progress))
