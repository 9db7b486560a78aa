"""`arcwise PARSER train`."""

from collections.abc import Callable
from typing import Any

import arcwise
from arcwise.cli.options import Config, Treebanks, WithTagger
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
        treebanks: Treebanks, config: Config = "default", tagger: WithTagger = False, **shared: Any
    ) -> "arcwise.Model":
        return arcwise.train(parser, treebanks, config=config, tagger=tagger, **shared)

    train.__doc__ = HELP.format(parser=parser)
    return trains(without=["cluster"])(train)
