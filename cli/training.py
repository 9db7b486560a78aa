"""What every command that trains a model does around the training: options, checkpoint, log and saving."""

import inspect
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from arcwise.cli import options
from arcwise.cli.progress import show_progress
from arcwise.cli.signals import BEFORE_TERMINATION, registered
from arcwise.cluster import open_cluster
from arcwise.errors import ArcwiseError, UsageError
from arcwise.progress import Progress
from arcwise.system.file_kinds import Kind
from arcwise.system.files import check_output, is_stream

if TYPE_CHECKING:
    from arcwise.learning.checkpoints import Checkpoint
    from arcwise.models.model import Model

CHECKPOINT_INTERVAL = 10.0  # seconds

SHARED: dict[str, tuple[Any, Any]] = {  # each option's type and default
    "model": (options.NewModel, inspect.Parameter.empty),
    "dev": (options.Dev, None),
    "overrides": (options.Overrides, None),
    "weights": (options.Weights, None),
    "device": (options.Device, None),
    "seed": (options.Seed, 1),
    "threads": (options.Threads, None),
    "cluster": (options.Cluster, None),
    "encoding": (options.Encoding, "utf-8"),
    "columns": (options.Columns, None),
    "skip_invalid": (options.LeaveOut, False),
    "resume": (options.Resume, False),
    "checkpoint_every": (options.CheckpointEvery, CHECKPOINT_INTERVAL),
    "log": (options.Log, None),
    "quiet": (options.Quiet, False),
}


def trains(*, without: Iterable[str] = ()) -> Callable[[Callable[..., Model]], Callable[..., None]]:
    """Makes a command of a function that returns a model. Its `**shared` gets `settings` and the `TrainOptions`."""

    def decorate(function: Callable[..., Model]) -> Callable[..., None]:
        def command(**given: Any) -> None:
            own = {name: value for name, value in given.items() if name not in SHARED}
            _train(function, own, **{name: given.get(name, default) for name, (_, default) in SHARED.items()})

        *parameters, _ = inspect.signature(function).parameters.values()
        parameters += [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default)
            for name, (annotation, default) in SHARED.items()
            if name not in without
        ]
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        command.__name__, command.__doc__ = function.__name__, function.__doc__
        return command

    return decorate


def _train(function: Callable[..., Model], own: dict[str, Any], **shared: Any) -> None:
    model, device = shared.pop("model"), shared.pop("device")
    values = [
        item for value in (*own.values(), shared["dev"]) for item in (value if isinstance(value, list) else [value])
    ]
    inputs = [value for value in values if isinstance(value, str) and (value == "-" or os.path.isfile(value))]
    shared["settings"] = [*(shared.pop("overrides") or ()), *([f"device={device}"] if device else [])]
    shared["weights"] = _numbers(shared["weights"])
    keeping = [shared.pop(name) for name in ("resume", "checkpoint_every", "log")]
    with (
        saving(model, shared.pop("quiet"), inputs) as (shown, save),
        _resumable(model, inputs, shown, *keeping) as (checkpoint, progress),
        open_cluster(shared.pop("cluster"), shared["threads"], progress) as workers,
    ):
        save(function(**own, **shared, checkpoint=checkpoint, cluster=workers, progress=progress))


@contextmanager
def saving(
    path: str, quiet: bool, inputs: Iterable[str | None] = ()
) -> Iterator[tuple[Progress, Callable[[Model], None]]]:
    """Checks a model's path before the work starts; gives the progress display, and a function that saves there."""
    if path in ("", "-"):
        raise UsageError("-m needs the name of a file to write the model to")
    try:
        check_output(path, Kind.MODEL, inputs)
    except ArcwiseError as error:
        raise UsageError(str(error)) from None
    with show_progress(quiet=quiet) as progress:

        def save(model: Model) -> None:
            progress.finish()
            model.save(path)
            progress.note(f"Saved {path}")

        yield progress, save


@contextmanager
def _resumable(
    model: str, inputs: list[str], progress: Progress, resume: bool, interval: float, log: str | None
) -> Iterator[tuple[Checkpoint | None, Progress]]:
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


@contextmanager
def experiment(quiet: bool, cluster: str | None, **options: Any) -> Iterator[Any]:
    """For a command that trains models and saves none: gives its `TrainOptions`."""
    with show_progress(quiet=quiet) as progress, open_cluster(cluster, options["threads"], progress) as workers:
        yield options | {"cluster": workers, "progress": progress}


def _numbers(text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(number) for number in text.split(",")]
    except ValueError:
        raise UsageError(f"--weights takes numbers with commas between them, not '{text}'") from None
