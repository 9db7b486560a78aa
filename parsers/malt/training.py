"""Trains the transition parser's linear models."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.weights import Scorer
from arcwise._core.scoring.words import Words
from arcwise._core.transition.beam import BeamRun
from arcwise.features import Linear, scopes
from arcwise.features.settings import ClassifierSettings, spell_out_features
from arcwise.learning import Job, Lessons, LinearTrainer, train_parser
from arcwise.learning.shortcuts import Original, with_shortcuts
from arcwise.malt.parser import MaltParser, load
from arcwise.malt.preparation import TransitionSettings, check_options, continued, derivable_trees, prepare
from arcwise.malt.systems import SYSTEMS
from arcwise.syntax.linear_labeller import LabelModel
from arcwise.syntax.unique_labels import choose_unique_labels


class Settings(TransitionSettings, frozen=True):
    unique_labels: Literal["auto"] | list[str]
    beam_lead: Annotated[float, msgspec.Meta(gt=0, le=1000)] | None  # in margins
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
    if settings.beam_lead and settings.moves.margin:
        search = replace(search, lead=settings.beam_lead * settings.moves.margin)
    layout = job.new_layout(is_mirrored=search.is_mirrored)
    prior = job.prior if isinstance(job.prior, MaltParser) else None
    n_moves = search.transitions().n_moves
    moves = Linear.untrained(
        settings.moves, scopes.MOVE, layout, n_moves, len(trees.heads), prior.moves if prior else None
    )
    labeller = LabelModel.untrained(
        settings.labels,
        scopes.MOVE_LABEL,
        layout,
        trees,
        prior.labels if prior else None,
        choose_unique_labels(settings.unique_labels, job.trees),
    )
    if prior:
        search, trees = continued(search, trees, prior.search, prior.labels.names, labeller.names)
    parser = MaltParser(layout, moves, labeller, search)
    heads, labels = derivable_trees(trees, search, job)

    lessons = Lessons.of(layout, job, settings)

    def learn(number: int) -> None:
        epoch = lessons.draw(number)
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

    trainer = LinearTrainer([moves, labeller.linear], learn, averaged, load)
    return train_parser(settings.epochs, trainer, job, lambda best: _with_shortcuts(best, settings, lessons, prior))


def _with_shortcuts(parser: MaltParser, settings: Settings, lessons: Lessons, prior: MaltParser | None) -> MaltParser:
    """A beam adds up the scores of moves, so it needs them all."""

    def parse(scorers: Sequence[Scorer], words: Words, sentences: NDArray[np.int32]) -> None:
        greedy.run(scorers[0], parser.labels.labeller(scorers[1]), words.select(sentences)).parse()

    greedy = replace(parser.search, beam=1)
    for_moves = settings.moves if settings.beam == 1 else msgspec.structs.replace(settings.moves, shortcut=[])
    originals = [
        Original(parser.moves, for_moves, scopes.MOVE, prior.moves if prior else None),
        Original(parser.labels.linear, settings.labels, scopes.MOVE_LABEL, prior.labels.linear if prior else None),
    ]
    moves, labels = with_shortcuts(originals, replace(lessons, layout=parser.layout), parse)
    return replace(parser, moves=moves, labels=replace(parser.labels, linear=labels))
