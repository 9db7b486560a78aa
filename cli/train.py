"""`arcwise PARSER train`."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import arcwise
from arcwise.cli.options import (
    CheckpointEvery,
    Config,
    Dev,
    Device,
    Encoding,
    LeaveOut,
    Log,
    NewModel,
    Overrides,
    Quiet,
    Resume,
    Seed,
    Threads,
    Treebanks,
    Weights,
    WithTagger,
)
from arcwise.cli.progress import show_progress
from arcwise.cli.signals import BEFORE_TERMINATION, registered
from arcwise.errors import ArcwiseError, UsageError
from arcwise.file_kinds import Kind
from arcwise.files import check_output, is_stream
from arcwise.progress import Progress

if TYPE_CHECKING:
    from arcwise.learning.checkpoints import Checkpoint
    from arcwise.model import Model
    from arcwise.tagger.model import TagModel

CHECKPOINT_INTERVAL = 10.0  # seconds

HELP = """Train a {parser} parser on a treebank.

Examples:
  arcwise {parser} train train.conllu -m my.model
  arcwise {parser} train a.conllu b.conllu.gz --dev dev.conllu -m my.model
  arcwise {parser} train train.conllu -m my.model -c fast

`arcwise config {parser}` prints every setting that -c and --set can change.
"""


@contextmanager
def saving(
    path: str, quiet: bool, inputs: Iterable[str | None] = ()
) -> Iterator[tuple[Progress, Callable[["Model | TagModel"], None]]]:
    """Checks a model's path before the work starts; gives the progress display, and a function that saves there."""
    if path in ("", "-"):
        raise UsageError("-m needs the name of a file to write the model to")
    try:
        check_output(path, Kind.MODEL, inputs)
    except ArcwiseError as error:
        raise UsageError(str(error)) from None
    with show_progress(quiet=quiet) as progress:

        def save(model: "Model | TagModel") -> None:
            progress.finish()
            model.save(path)
            progress.note(f"Saved {path}")

        yield progress, save


@contextmanager
def resumable(
    model: str, inputs: list[str], resume: bool, interval: float, log: str | None, progress: Progress
) -> Iterator[tuple["Checkpoint | None", Progress]]:
    """Gives a checkpoint that SIGTERM saves and success removes, and the progress with its log."""
    from arcwise.learning.checkpoints import Checkpoint

    path = f"{model}.checkpoint"
    checkpoint = Checkpoint(path, resume=resume, interval=interval)
    if log is not None:
        from arcwise.cli.epoch_log import EpochLog

        if os.path.realpath(log) in map(os.path.realpath, (model, path)) and log != os.devnull:
            raise UsageError(f"{log} is the name of the model or its checkpoint; give --log another")
        check_output(log, Kind.LOG, inputs)
        progress = EpochLog(log, progress, is_continued=lambda: checkpoint.is_resumed)
    if is_stream(model):
        if resume:
            raise UsageError(f"{model} is a pipe or a device, and has no checkpoint; leave out --resume")
        yield None, progress
        return

    def halt() -> None:
        checkpoint.halt()
        if os.path.exists(path):
            progress.note(f"Stopped; the same command goes on from {path}")

    with registered(BEFORE_TERMINATION, halt):
        yield checkpoint, progress
        checkpoint.remove()


def with_device(overrides: list[str] | None, device: str | None) -> list[str]:
    return [*(overrides or ()), *([f"device={device}"] if device else [])]


def _numbers(text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(number) for number in text.split(",")]
    except ValueError:
        raise UsageError(f"--weights takes numbers with commas between them, not '{text}'") from None


def train_command(parser: str) -> Callable[..., None]:
    def train(
        treebanks: Treebanks,
        model: NewModel,
        dev: Dev = None,
        config: Config = "default",
        overrides: Overrides = None,
        weights: Weights = None,
        tagger: WithTagger = False,
        device: Device = None,
        seed: Seed = 1,
        threads: Threads = None,
        encoding: Encoding = "utf-8",
        skip_invalid: LeaveOut = False,
        resume: Resume = False,
        checkpoint_every: CheckpointEvery = CHECKPOINT_INTERVAL,
        log: Log = None,
        quiet: Quiet = False,
    ) -> None:
        with (
            saving(model, quiet) as (shown, save),
            resumable(model, [*treebanks, *filter(None, [dev])], resume, checkpoint_every, log, shown) as (
                checkpoint,
                progress,
            ),
        ):
            trained = arcwise.train(
                parser,
                treebanks,
                dev=dev,
                config=config,
                settings=with_device(overrides, device),
                tagger=tagger,
                weights=_numbers(weights),
                seed=seed,
                threads=threads,
                encoding=encoding,
                skip_invalid=skip_invalid,
                checkpoint=checkpoint,
                progress=progress,
            )
            save(trained)

    train.__doc__ = HELP.format(parser=parser)
    return train


def train_tagger(
    treebanks: Treebanks,
    model: NewModel,
    dev: Dev = None,
    config: Config = "default",
    overrides: Overrides = None,
    weights: Weights = None,
    seed: Seed = 1,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
    skip_invalid: LeaveOut = False,
    resume: Resume = False,
    checkpoint_every: CheckpointEvery = CHECKPOINT_INTERVAL,
    log: Log = None,
    quiet: Quiet = False,
) -> None:
    """Train a tagger on whichever of UPOS, XPOS, FEATS and LEMMA the files have.

    They need no trees.

    Example:
      arcwise tag train train.conllu --dev dev.conllu -m tagger.model
    """
    with (
        saving(model, quiet) as (shown, save),
        resumable(model, [*treebanks, *filter(None, [dev])], resume, checkpoint_every, log, shown) as (
            checkpoint,
            progress,
        ),
    ):
        save(
            arcwise.train_tagger(
                treebanks,
                dev=dev,
                config=config,
                settings=overrides or (),
                weights=_numbers(weights),
                seed=seed,
                threads=threads,
                encoding=encoding,
                skip_invalid=skip_invalid,
                checkpoint=checkpoint,
                progress=progress,
            )
        )
