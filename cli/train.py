"""`arcwise train` and `arcwise PARSER train`."""

from collections.abc import Callable
from typing import Any

import arcwise
from arcwise.cli.options import Config, Treebanks, WithTagger, WithTokenizer
from arcwise.cli.training import trains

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
    ) -> "arcwise.Model":
        return arcwise.train(parser, treebanks, config=config, tagger=tagger, tokenizer=tokenizer, **shared)

    train.__doc__ = HELP.format(parser=parser)
    return trains(without=["cluster"])(train)


@trains(without=["cluster"])
def train(treebanks: Treebanks, config: Config = "default", **shared: Any) -> "arcwise.Model":
    """Train a model that takes running text: tokenizer, tagger and parser.

    The preset `fast` has the transition parser, and `default` the graph parser. --set takes STAGE.KEY=VALUE.

    Examples:
      arcwise train ud:en_ewt -m en.model
      arcwise train train.conllu --dev dev.conllu -m my.model -c fast
      arcwise train train.conllu -m my.model --set tagger.epochs=20

    `arcwise config pipeline` prints every setting that -c and --set can change.
    """
    return arcwise.train("pipeline", treebanks, config=config, **shared)
