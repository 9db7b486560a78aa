"""Trains the transition parser's linear models."""

from dataclasses import replace
from typing import Literal

import msgspec

from arcwise._core.beam import BeamRun
from arcwise.constraints import choose_unique_labels
from arcwise.features import scopes
from arcwise.features.linear import Linear
from arcwise.labels import LabelModel
from arcwise.learning.epochs import Epoch, Job, train_epochs
from arcwise.learning.settings import ClassifierSettings, spell_out_features
from arcwise.malt.parser import MaltParser, load
from arcwise.malt.preparation import TransitionSettings, check_options, derivable_trees, prepare
from arcwise.malt.systems import SYSTEMS


class Settings(TransitionSettings, frozen=True):
    unique_labels: Literal["auto"] | list[str]
    moves: ClassifierSettings
    labels: ClassifierSettings


def complete(settings: Settings) -> Settings:
    check_options(settings)
    recipe = SYSTEMS[settings.system]
    features = [name for item in settings.moves.features for name in (recipe.features if item == "auto" else [item])]
    settings = msgspec.structs.replace(settings, moves=msgspec.structs.replace(settings.moves, features=features))
    return spell_out_features(settings, {"moves": scopes.MOVE, "labels": scopes.MOVE_LABEL})


def train(settings: Settings, job: Job) -> MaltParser:
    search, trees = prepare(settings, job)
    lexicon = job.collect_lexicon(is_mirrored=search.is_mirrored)
    prior = job.prior if isinstance(job.prior, MaltParser) else None
    n_moves = search.transitions().n_moves
    moves = Linear.untrained(
        settings.moves, scopes.MOVE, lexicon, n_moves, len(trees.heads), prior.moves if prior else None
    )
    labeller = LabelModel.untrained(
        settings.labels,
        scopes.MOVE_LABEL,
        lexicon,
        trees,
        prior.labels if prior else None,
        choose_unique_labels(settings.unique_labels, job.trees),
    )
    if prior:
        if (old := prior.search.lowering) and search.lowering:
            search = replace(search, lowering=old.merged(prior.labels.names, search.lowering, trees.label_names))
        trees = trees.with_label_names(labeller.names)
    parser = MaltParser(lexicon, moves, labeller, search)
    heads, labels = derivable_trees(trees, search, job)

    def learn(epoch: Epoch) -> None:
        run = search.run(parser.moves.scorer, parser.labels.kernel, epoch.words)
        data = SYSTEMS[settings.system].oracle(), heads, labels, epoch.order
        if isinstance(run, BeamRun):
            run.learn(*data, margin=settings.moves.margin, seed=epoch.seed)
        else:
            run.learn(
                *data,
                is_static=settings.oracle == "static",
                margin=settings.moves.margin,
                exploration=settings.exploration if epoch.number > 1 else 0,
                seed=epoch.seed,
            )

    def averaged() -> MaltParser:
        return replace(parser, moves=parser.moves.averaged(), labels=parser.labels.averaged())

    return train_epochs(settings, lexicon, job, learn, averaged, [moves, labeller.linear], load)
