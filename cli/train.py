"""`arcwise train` and `arcwise PARSER train`."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

import arcwise
from arcwise.cli.options import Config, Treebanks, WithTagger, WithTokenizer, taking_many
from arcwise.cli.training import trains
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
        treebanks: Treebanks,
        config: Config = "default",
        tagger: WithTagger = False,
        tokenizer: WithTokenizer = False,
        **shared: Any,
    ) -> arcwise.Model:
        return arcwise.train(parser, treebanks, config=config, tagger=tagger, tokenizer=tokenizer, **shared)

    train.__doc__ = HELP.format(parser=parser)
    return trains(without=["cluster"])(train)


@trains()
def train(
    treebanks: Treebanks,
    config: Config = "default",
    teachers: Annotated[
        list[str] | None, typer.Option("--teacher", metavar="MODEL...", help="Labels the text; several must agree.")
    ] = None,
    unlabeled: Annotated[
        list[str] | None, typer.Option("--unlabeled", metavar="TEXT...", help="Text to learn from too, with --teacher.")
    ] = None,
    max_words: Annotated[
        int | None,
        typer.Option(
            "--max-words", metavar="N", min=1, show_default="all; 2 million if linear", help="Of the text, at most."
        ),
    ] = None,
    **shared: Any,
) -> arcwise.Model:
    """Train a model that takes running text: tokenizer, tagger and parser.

    The preset `fast` has the transition parser, `default` the graph parser, `neural` a BiLSTM, and `transformer` a
    pretrained encoder. --set takes STAGE.KEY=VALUE.

    Examples:
      arcwise train ud:en_ewt -m en.model
      arcwise train train.conllu --dev dev.conllu -m my.model -c fast
      arcwise train train.conllu -m my.model --set tagger.epochs=20
      arcwise train ud:en_ewt -c neural --teacher big.model --unlabeled corpus.txt -m student.model

    `arcwise config pipeline` prints every setting that -c and --set can change.
    """
    if not (teachers or unlabeled or max_words):
        return arcwise.train("pipeline", treebanks, config=config, **shared)
    if not unlabeled:
        raise UsageError("--teacher and --max-words need text to label; give --unlabeled")
    return arcwise.distil(treebanks, unlabeled, teachers or (), config=config, max_words=max_words, **shared)


train.command_class = taking_many("--teacher", "--unlabeled")  # type: ignore[attr-defined]
