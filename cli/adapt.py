"""`arcwise adapt`."""

from typing import Annotated, Any, Literal

import typer

import arcwise
from arcwise.cli.options import (
    PARSER_HELP,
    Columns,
    Encoding,
    InputFormat,
    NewModel,
    Output,
    Quiet,
    Treebanks,
    WithTagger,
    WithTokenizer,
    taking_many,
)
from arcwise.cli.progress import show_progress
from arcwise.cli.training import saving, trains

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


@adapt.command("self-train", cls=taking_many("--unlabeled"))
@trains(without=["weights"])
def self_train(
    treebanks: Treebanks,
    unlabeled: Annotated[
        list[str], typer.Option("--unlabeled", metavar="FILE...", help="Text of the new domain; its trees are ignored.")
    ],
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
    input_format: InputFormat = None,
    tagger: WithTagger = False,
    tokenizer: WithTokenizer = False,
    **shared: Any,
) -> arcwise.Model:
    """Train on a treebank, and on unlabeled text as models parse it.

    By default it adds the sentences that a transition parser and a graph parser agree on. --format is that of the
    unlabeled text. With running text, the new model takes running text too.

    Examples:
      arcwise adapt self-train train.conllu --unlabeled tagged.conllu -m new.model
      arcwise adapt self-train train.conllu --unlabeled prose.txt -m new.model
      arcwise adapt self-train train.conllu --unlabeled a.conllu b.conllu --teacher stack.model -m fast.model
    """
    from arcwise.adaptation import self_training

    return self_training.self_train(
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
        tagger=tagger,
        tokenizer=tokenizer,
        unlabeled_format=input_format,
        **shared,
    )


@adapt.command()
def select(
    files: Annotated[list[str], typer.Argument(metavar="FILE", help="Parses of the same text.")],
    output: Output = "-",
    threshold: Threshold = None,
    least_certain: Annotated[
        int | None,
        typer.Option(
            "--least-certain", metavar="N", min=1, help="Write the N least certain, and mark the disputed words."
        ),
    ] = None,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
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
            output,
            threshold=threshold,
            least_certain=least_certain,
            encoding=encoding,
            columns=columns,
            progress=progress,
        )


@adapt.command("fine-tune")
@trains(without=["cluster"])
def fine_tune(
    treebanks: Treebanks,
    old: Annotated[str, typer.Option("--from", metavar="MODEL", help="A parser or a tagger to start from.")],
    **shared: Any,
) -> arcwise.Model:
    """Go on training a model on a little new data.

    It keeps its settings and table sizes, and learns new words, tags and labels. A tagger inside is tuned too.

    Example:
      arcwise adapt fine-tune flights.conllu --from web.model -m flights.model
    """
    from arcwise.adaptation import fine_tuning

    return fine_tuning.fine_tune(old, treebanks, **shared)


@adapt.command()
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
    columns: Columns = None,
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
        save(
            interpolation.interpolate(
                first, second, weight=weight, dev=dev, encoding=encoding, columns=columns, progress=progress
            )
        )
