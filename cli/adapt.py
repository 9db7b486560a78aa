"""`arcwise adapt`."""

from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from arcwise.cli.options import (
    Dev,
    Device,
    Encoding,
    InputFormat,
    LeaveOut,
    NewModel,
    Output,
    Overrides,
    Quiet,
    Seed,
    Threads,
    Treebanks,
    WithTagger,
)
from arcwise.cli.parse import Cluster
from arcwise.cli.progress import show_progress
from arcwise.cli.reweigh import fine_tune, interpolate
from arcwise.cli.stack import PARSER_HELP
from arcwise.cli.train import saving, with_device
from arcwise.cluster import open_cluster

Threshold = Annotated[
    float | None,
    typer.Option(
        "--threshold",
        metavar="T",
        show_default="1 for agreement, 0.95 for confidence",
        help="Keep a sentence with at least this share of agreed words, or this mean HeadProb.",
    ),
]

adapt = typer.Typer(help="Fit a model to text that is unlike its treebank.", no_args_is_help=True)


class _ManyUnlabeled(TyperCommand):
    """Lets `--unlabeled` take all the files after it. Otherwise `--unlabeled *.conllu` would make TRAIN of most."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelled: list[str] = []
        for argument in args:
            follows_file = spelled[-2:-1] == ["--unlabeled"] or (spelled and spelled[-1].startswith("--unlabeled="))
            if follows_file and (argument == "-" or not argument.startswith("-")):
                spelled.append("--unlabeled")
            spelled.append(argument)
        return super().parse_args(ctx, spelled)


@adapt.command("self-train", cls=_ManyUnlabeled)
def self_train(
    treebanks: Treebanks,
    unlabeled: Annotated[
        list[str], typer.Option("--unlabeled", metavar="FILE...", help="Text of the new domain; its trees are ignored.")
    ],
    model: NewModel,
    parser: Annotated[str, typer.Option("--parser", metavar="PARSER", help=f"What to train: {PARSER_HELP}")] = "malt",
    partner: Annotated[
        str | None,
        typer.Option("--partner", metavar="PARSER", show_default="the other kind", help="Gives the second opinion."),
    ] = None,
    teachers: Annotated[
        list[str] | None, typer.Option("--teacher", metavar="MODEL", help="Label with this model instead; repeatable.")
    ] = None,
    selection: Annotated[
        Literal["agreement", "confidence", "all"] | None,
        typer.Option("--select", show_default="agreement; all with one teacher", help="Which sentences to keep."),
    ] = None,
    threshold: Threshold = None,
    rounds: Annotated[int, typer.Option("--rounds", metavar="N", min=1, help="Label and retrain this often.")] = 1,
    max_words: Annotated[
        int | None,
        typer.Option("--max-words", metavar="N", min=1, show_default="4 times TRAIN", help="Add at most so many."),
    ] = None,
    weight: Annotated[float, typer.Option("--weight", metavar="W", help="Of added sentences; TRAIN's have 1.")] = 1.0,
    input_format: InputFormat = "conllu",
    dev: Dev = None,
    overrides: Overrides = None,
    tagger: WithTagger = False,
    device: Device = None,
    seed: Seed = 1,
    threads: Threads = None,
    cluster: Cluster = None,
    encoding: Encoding = "utf-8",
    skip_invalid: LeaveOut = False,
    quiet: Quiet = False,
) -> None:
    """Train on a treebank, and on unlabeled text as models parse it.

    By default it adds the sentences that a transition parser and a graph parser agree on. --format is that of the
    unlabeled text.

    Examples:
      arcwise adapt self-train train.conllu --unlabeled tagged.conllu -m new.model
      arcwise adapt self-train train.conllu --unlabeled words.txt --format text --tagger -m new.model
      arcwise adapt self-train train.conllu --unlabeled a.conllu b.conllu --teacher stack.model -m fast.model
    """
    from arcwise.adaptation import self_training

    with (
        saving(model, quiet, [parser, partner, *(teachers or ())]) as (progress, save),
        open_cluster(cluster, threads, progress) as workers,
    ):
        save(
            self_training.self_train(
                treebanks,
                unlabeled,
                parser=parser,
                partner=partner,
                teachers=teachers or (),
                selection=selection,
                threshold=threshold,
                rounds=rounds,
                max_words=max_words,
                weight=weight,
                dev=dev,
                settings=with_device(overrides, device),
                tagger=tagger,
                seed=seed,
                threads=threads,
                cluster=workers,
                encoding=encoding,
                unlabeled_format=input_format,
                skip_invalid=skip_invalid,
                progress=progress,
            )
        )


@adapt.command()
def select(
    files: Annotated[list[str], typer.Argument(metavar="FILE", help="Parses of the same text.")],
    output: Output = "-",
    threshold: Threshold = None,
    least_certain: Annotated[
        int | None,
        typer.Option("--least-certain", metavar="N", min=1, help="Write the N least certain sentences instead."),
    ] = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Keep the sentences whose trees are probably right, or list those to annotate next.

    Several files are judged by agreement, and the first one's sentences are written. One file is judged by the
    HeadProb that `parse --confidence` wrote.

    Examples:
      arcwise adapt select malt.conllu mst.conllu -o agreed.conllu
      arcwise adapt select confident.conllu --least-certain 200 -o to-annotate.conllu
    """
    from arcwise.adaptation import selection

    with show_progress(quiet=quiet) as progress:
        selection.select(
            files,
            None if output == "-" else output,
            threshold=threshold,
            least_certain=least_certain,
            encoding=encoding,
            progress=progress,
        )


adapt.command("fine-tune")(fine_tune)
adapt.command("interpolate")(interpolate)
