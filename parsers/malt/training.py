"""Trains the transition parser."""

from dataclasses import replace
from typing import Literal

from arcwise._core.oracles import ArcHybridOracle
from arcwise.features import scopes
from arcwise.features.lexicon import Lexicon
from arcwise.features.linear import Linear
from arcwise.labels import LabelModel
from arcwise.learning.epochs import Epoch, Job, has_single_root, train_epochs
from arcwise.learning.settings import ClassifierSettings, ParserSettings, Probability, spell_out_features
from arcwise.malt.parser import SYSTEMS, MaltParser


class Settings(ParserSettings, frozen=True):
    system: Literal["arc-hybrid-swap"]
    exploration: Probability
    moves: ClassifierSettings
    labels: ClassifierSettings


def complete(settings: Settings) -> Settings:
    return spell_out_features(settings, {"moves": scopes.MOVE, "labels": scopes.MOVE_LABEL})


def train(settings: Settings, job: Job) -> MaltParser:
    trees, lexicon = job.trees, Lexicon.collect(job.trees.batch)
    parser = MaltParser(
        lexicon,
        Linear.untrained(settings.moves, scopes.MOVE, lexicon, SYSTEMS[settings.system]().n_moves, len(trees.heads)),
        LabelModel.untrained(settings.labels, scopes.MOVE_LABEL, lexicon, trees),
        settings.system,
        has_single_root(settings, job),
    )

    def learn(epoch: Epoch) -> None:
        parser.run(epoch.words).learn(
            ArcHybridOracle(),
            trees.heads,
            trees.labels,
            epoch.order,
            margin=settings.moves.margin,
            exploration=settings.exploration if epoch.number > 1 else 0,
            seed=epoch.seed,
        )

    def averaged() -> MaltParser:
        return replace(parser, moves=parser.moves.averaged(), labels=parser.labels.averaged())

    return train_epochs(settings, lexicon, job, learn, averaged)
