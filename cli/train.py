"""`arcwise PARSER train`."""

from collections.abc import Callable
from typing import Annotated

import typer

import arcwise
from arcwise.cli.options import Encoding, Overrides, Quiet, Threads
from arcwise.cli.progress import show_progress
from arcwise.errors import UsageError

HELP = """Train a {parser} parser on a treebank.

Examples:
  arcwise {parser} train train.conllu -m my.model
  arcwise {parser} train a.conllu b.conllu.gz --dev dev.conllu -m my.model
  arcwise {parser} train train.conllu -m my.model -c fast

`arcwise config {parser}` prints every setting that -c and --set can change.
"""


def train_command(parser: str) -> Callable[..., None]:
    def train(
        treebanks: Annotated[
            list[str], typer.Argument(metavar="TRAIN", help="CoNLL-U or CoNLL-X files; - is standard input.")
        ],
        model: Annotated[str, typer.Option("--model", "-m", metavar="MODEL", help="The model file to write.")],
        dev: Annotated[
            str | None, typer.Option("--dev", metavar="DEV", help="Score each epoch on this file, and keep the best.")
        ] = None,
        config: Annotated[
            str, typer.Option("--config", "-c", metavar="PRESET|FILE.yaml", help="The settings to start from.")
        ] = "default",
        overrides: Overrides = None,
        seed: Annotated[
            int, typer.Option("--seed", metavar="N", min=0, max=2**32 - 1, help="The same seed gives the same model.")
        ] = 1,
        threads: Threads = None,
        encoding: Encoding = "utf-8",
        skip_invalid: Annotated[
            bool, typer.Option("--skip-invalid", help="Leave out bad sentences, and report each.")
        ] = False,
        quiet: Quiet = False,
    ) -> None:
        from arcwise.storage import check_model_target

        if model in ("", "-"):
            raise UsageError("-m needs the name of a file to write the model to")
        check_model_target(model)
        with show_progress(quiet=quiet) as progress:
            trained = arcwise.train(
                parser,
                treebanks,
                dev=dev,
                config=config,
                settings=overrides or (),
                seed=seed,
                threads=threads,
                encoding=encoding,
                skip_invalid=skip_invalid,
                progress=progress,
            )
            progress.finish()
            trained.save(model)
            progress.note(f"Saved {model}")

    train.__doc__ = HELP.format(parser=parser)
    return train
