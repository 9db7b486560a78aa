"""Trains the transition parser."""

from dataclasses import replace
from typing import Annotated, Literal

import msgspec
import numpy as np

from arcwise._core.beam import BeamRun
from arcwise._core.derivation import are_derivable
from arcwise.errors import UsageError
from arcwise.features import scopes
from arcwise.features.linear import Linear
from arcwise.labels import LabelModel
from arcwise.learning.epochs import Epoch, Job, has_single_root, train_epochs
from arcwise.learning.settings import ClassifierSettings, ParserSettings, Probability, spell_out_features
from arcwise.malt.parser import MaltParser, Values, mirror
from arcwise.malt.pseudo_projective import CoveredRoots, LiftingOrder, Lowering, Strategy, lift
from arcwise.malt.systems import SYSTEMS, SystemName
from arcwise.treebank import Trees


class Settings(ParserSettings, frozen=True):
    system: SystemName
    direction: Literal["left-to-right", "right-to-left"]
    oracle: Literal["dynamic", "static"]
    exploration: Probability
    beam: Annotated[int, msgspec.Meta(ge=1, le=256)]
    projectivize: Literal["auto", "none"] | Strategy
    covered_roots: CoveredRoots
    lifting_order: LiftingOrder
    allow_reduce: bool
    allow_shift: bool
    root_label: Annotated[str, msgspec.Meta(pattern=r"^\S+\Z")] | None
    moves: ClassifierSettings
    labels: ClassifierSettings


def complete(settings: Settings) -> Settings:
    recipe = SYSTEMS[settings.system]
    for option, is_changed in ("allow_reduce", settings.allow_reduce), ("allow_shift", not settings.allow_shift):
        if is_changed and recipe.option != option:
            raise UsageError(f"{option} does not apply to the system {settings.system}")
    features = [name for item in settings.moves.features for name in (recipe.features if item == "auto" else [item])]
    settings = msgspec.structs.replace(settings, moves=msgspec.structs.replace(settings.moves, features=features))
    return spell_out_features(settings, {"moves": scopes.MOVE, "labels": scopes.MOVE_LABEL})


def train(settings: Settings, job: Job) -> MaltParser:
    recipe = SYSTEMS[settings.system]
    trees, lowering = _transform(job.trees, settings)
    lexicon = job.collect_lexicon(is_mirrored=settings.direction == "right-to-left")
    parser = MaltParser(
        lexicon,
        Linear.untrained(settings.moves, scopes.MOVE, lexicon, recipe.system().n_moves, len(trees.heads)),
        LabelModel.untrained(settings.labels, scopes.MOVE_LABEL, lexicon, trees),
        lowering,
        settings.system,
        {recipe.option: getattr(settings, recipe.option)} if recipe.option else {},
        settings.beam,
        has_single_root(settings, job),
    )
    heads, labels = _derivable_trees(trees, parser, job)

    def learn(epoch: Epoch) -> None:
        run = parser.run(epoch.words)
        data = recipe.oracle(), heads, labels, epoch.order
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

    return train_epochs(settings, lexicon, job, learn, averaged)


def _transform(trees: Trees, settings: Settings) -> tuple[Trees, Lowering | None]:
    """The trees that the parser learns to build, and the way back from them."""
    if settings.root_label is not None:
        names = np.array([*trees.label_names, settings.root_label], object)
        used, labels = np.unique(np.where(trees.heads == 0, len(names) - 1, trees.labels), return_inverse=True)
        label_names, codes = np.unique(names[used], return_inverse=True)
        trees = replace(trees, labels=codes[labels].astype(np.int32), label_names=label_names.tolist())
    strategy = settings.projectivize
    if strategy == "auto":
        strategy = "head" if SYSTEMS[settings.system].needs_lifting else "none"
    if strategy == "none" and settings.covered_roots in ("none", "ignore"):
        return trees, None
    return lift(trees, "baseline" if strategy == "none" else strategy, settings.covered_roots, settings.lifting_order)


def _derivable_trees(trees: Trees, parser: MaltParser, job: Job) -> tuple[Values, Values]:
    """Heads and labels in the parser's direction. A tree that the system cannot build is made projective."""
    starts = trees.batch.starts

    def directed(heads: Values) -> tuple[Values, Values]:
        return mirror(heads, trees.labels, starts) if parser.lexicon.is_mirrored else (heads, trees.labels)

    fits = are_derivable(parser.transitions(), SYSTEMS[parser.system].oracle(), directed(trees.heads)[0], starts)
    if fits.all():
        return directed(trees.heads)
    job.progress.note(f"{parser.system} cannot build {(~fits).sum():,} training trees; their crossing arcs are lifted")
    return directed(np.where(np.repeat(fits, np.diff(starts)), trees.heads, lift(trees, "baseline")[0].heads))
