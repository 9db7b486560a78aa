"""Trains the graph parser: first its pruner, then its parts and the labeller side by side, then its confidence."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.weights import Scorer
from arcwise._core.scoring.words import Words
from arcwise.errors import UsageError
from arcwise.features import Linear, scopes
from arcwise.features.settings import spell_out_features
from arcwise.learning import (
    Epoch,
    Job,
    Lessons,
    LinearTrainer,
    has_single_root,
    run_epochs,
    single_trainer,
    train_parser,
)
from arcwise.learning.folds import Fold
from arcwise.learning.shortcuts import Original, with_shortcuts
from arcwise.mst.calibration import Calibration
from arcwise.mst.confidence import Calibrator
from arcwise.mst.mira import PartTrainer
from arcwise.mst.parser import MstParser, load
from arcwise.mst.parts import PARTS
from arcwise.mst.reranking import train_bases
from arcwise.mst.search import USUAL_ITERATIONS, Search
from arcwise.mst.settings import Settings as Settings
from arcwise.syntax.linear_labeller import LabelModel
from arcwise.syntax.unique_labels import choose_unique_labels
from arcwise.system.helpers import Helpers
from arcwise.treebank import Trees
from arcwise.treebank.pseudo_projective import lift

CROSSING_SHARE = 0.03  # of the arcs; with more, the first-order `auto` decoder is no longer projective
HEAD_TEMPERATURE = 0.3  # MIRA's margin is 1


def used_parts(settings: Settings) -> list[str]:
    """An empty list of features turns a part off."""
    return [
        name
        for name, part in PARTS.items()
        if part.order <= settings.order
        and (settings.global_parts or not part.is_global)
        and settings.decoder not in part.unfit
        and (getattr(settings, name).features or name == "arcs")
    ]


def complete(settings: Settings) -> Settings:
    parts = used_parts(settings)
    if settings.decoder == "chu-liu-edmonds" and len(parts) > 1:
        raise UsageError("decoder chu-liu-edmonds takes single arcs only; add --set order=1, or choose swap or dual")
    if settings.decoder == "ilp":
        from arcwise.mst import ilp  # noqa: F401  (names the missing extra before training starts)
    part_scopes = {name: PARTS[name].scope for name in parts}
    return spell_out_features(settings, {"pruner": scopes.ARC, **part_scopes, "labels": scopes.TREE_LABEL})


def train(settings: Settings, job: Job) -> MstParser:
    trees, layout = job.trees, job.new_layout()
    n_words = len(trees.heads)
    prior = job.prior if isinstance(job.prior, MstParser) else None
    old_parts = prior.parts if prior else {}
    parser = MstParser(
        layout,
        Linear.untrained(settings.pruner, scopes.ARC, layout, 1, n_words, prior.pruner if prior else None),
        {
            name: Linear.untrained(getattr(settings, name), PARTS[name].scope, layout, 1, n_words, old_parts.get(name))
            for name in used_parts(settings)
        },
        LabelModel.untrained(
            settings.labels,
            scopes.TREE_LABEL,
            layout,
            trees,
            prior.labels if prior else None,
            choose_unique_labels(settings.unique_labels, trees),
        ),
        _choose_search(settings, job, prior.search if prior else None),
        prior.head_calibration if prior else Calibration(HEAD_TEMPERATURE),
        prior.label_calibration if prior else Calibration(max(settings.labels.margin, 1) / 3),
        settings.pruner.most_heads,
        settings.pruner.threshold,
    )
    trees = trees.with_label_names(parser.labels.names)
    # A prior's calibration is better than one on a few held-out sentences.
    calibrator = Calibrator(job, settings.epochs if settings.calibrate and (job.dev or not prior) else 0, load)
    search, lessons = parser.search, Lessons.of(layout, job, settings)
    parser = _train_pruner(replace(parser, search=search.for_judging()), settings, lessons, calibrator)
    with Helpers(job.threads) as helpers:
        trainer, is_whole = PartTrainer(settings, job, helpers), _has_all_heads(trees)
        bases: list[tuple[Fold, Linear]] = []
        if parser.search.decoder == "rerank" and not prior:
            parser.parts["arcs"], bases = train_bases(parser, settings, lessons, trainer)

        def averaged() -> MstParser:
            parts = {name: linear.averaged() for name, linear in parser.parts.items()}
            return replace(parser, parts=parts, labels=parser.labels.averaged())

        def learn(number: int) -> None:
            epoch = lessons.draw(number)
            order = calibrator.lesson(epoch, averaged)
            label = partial(parser.labels.kernel.label_trees, epoch.words, gold=trees.labels, seed=epoch.seed)
            labelling = helpers.start([partial(label, trees.heads, order[is_whole[order]])])
            for fold, arcs in bases:
                trainer.learn(replace(parser, parts=parser.parts | {"arcs": arcs}), epoch, order[np.isin(order, fold)])
            if not bases:
                trainer.learn(parser, epoch, order)
            next(labelling)
            label(trainer.gold, order[~is_whole[order]])  # as the parts have completed them

        learners = [linear for linear in parser.parts.values() if linear.is_learning] + [parser.labels.linear]
        finish = partial(_with_shortcut, settings=settings, lessons=lessons, prior=prior)
        best = train_parser(settings.epochs, LinearTrainer(learners, learn, averaged, load), job, finish)
        return replace(calibrator.calibrated(best), search=search)


def _has_all_heads(trees: Trees) -> NDArray[np.bool_]:
    return np.logical_and.reduceat(trees.heads >= 0, trees.batch.starts[:-1])


def _with_shortcut(parser: MstParser, settings: Settings, lessons: Lessons, prior: MstParser | None) -> MstParser:
    heads, is_whole = lessons.job.trees.heads, _has_all_heads(lessons.job.trees)

    def label(scorers: Sequence[Scorer], words: Words, sentences: NDArray[np.int32]) -> None:
        parser.labels.labeller(scorers[0]).label_trees(words, heads, sentences[is_whole[sentences]])

    original = Original(
        parser.labels.linear, settings.labels, scopes.TREE_LABEL, prior.labels.linear if prior else None
    )
    (linear,) = with_shortcuts([original], replace(lessons, layout=parser.layout), label)
    return replace(parser, labels=replace(parser.labels, linear=linear))


def _choose_search(settings: Settings, job: Job, prior: Search | None) -> Search:
    decoder = prior.decoder if prior else settings.decoder
    if decoder == "auto":
        decoder = (
            "swap" if len(used_parts(settings)) > 1 else "eisner" if _is_projective(job.trees) else "chu-liu-edmonds"
        )
    iterations = USUAL_ITERATIONS.get(decoder, 1) if settings.iterations == "auto" else settings.iterations
    is_projective = prior.lists_are_projective if prior else decoder == "rerank" and _is_projective(job.trees)
    return Search(
        decoder,
        iterations,
        has_single_root(settings.single_root, job),
        settings.temperature,
        settings.time_limit,
        is_projective,
    )


def _is_projective(trees: Trees) -> bool:
    """Nearly enough for a projective decoder to do better."""
    is_whole = np.logical_and.reduceat((trees.heads >= 0) & (trees.labels >= 0), trees.batch.starts[:-1])
    if not is_whole.any():
        return True
    whole = trees.select(np.flatnonzero(is_whole))
    return bool((lift(whole, "baseline")[0].heads != whole.heads).mean() < CROSSING_SHARE)


def _train_pruner(
    parser: MstParser, settings: Settings, lessons: Lessons, calibrator: Calibrator[MstParser]
) -> MstParser:
    job = lessons.job

    def learn(epoch: Epoch) -> None:
        order = calibrator.without_held_out(epoch.order)
        parser.prune(epoch.words).learn(job.trees.heads, order, rate=settings.pruner.rate, seed=epoch.seed)

    trainer = single_trainer(lessons, parser.pruner, learn)
    pruner, *_ = run_epochs("training the pruner", settings.pruner.epochs, trainer, job)
    parser = replace(parser, pruner=pruner)
    if job.dev:
        recall, n_heads = parser.prune(parser.layout.extract(job.dev)).measure(job.dev.trees.heads)
        job.progress.note(f"the pruner keeps {n_heads:.1f} heads a word, and {recall:.2%} of the dev data's arcs")
    return parser
