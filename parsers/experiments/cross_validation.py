"""Scores parsers on their own training data, each sentence by a model that has not seen it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple, Self, Unpack

import numpy as np

from arcwise.ensemble.stacking import train_stack
from arcwise.errors import UsageError
from arcwise.evaluation.analysis import Analysis
from arcwise.evaluation.files import compare
from arcwise.evaluation.schemes import Scheme, choose_scheme
from arcwise.evaluation.scores import Scores, rounded, score
from arcwise.evaluation.significance import METRICS, Outcome, differences
from arcwise.learning import Job
from arcwise.learning.folds import Fold, Predictions, in_stretches, join_folds, of_parse, split_folds, without_fold
from arcwise.models.model import Model
from arcwise.pipeline import AFRESH, Doc, run
from arcwise.pipeline.stage import stages_of
from arcwise.syntax.guides import Guide
from arcwise.system.config import Overrides
from arcwise.system.files import FilePath
from arcwise.system.threads import Threads
from arcwise.training.data import TrainOptions, start_job
from arcwise.training.recipes import Recipe
from arcwise.treebank import Sources
from arcwise.treebank.trees import checked_trees

CURVE_SHARES = (1 / 8, 1 / 4, 1 / 2, 1)  # of each fold's training data


class Point(NamedTuple):
    """Of a learning curve."""

    training_words: int  # of a fold's model, on average
    scores: Scores

    def as_dict(self) -> dict[str, Any]:
        return {"training_words": self.training_words, **rounded({name: self.scores[name] for name in METRICS})}


@dataclass(frozen=True, kw_only=True, repr=False)
class CrossValidation(Analysis):
    """Its `systems` are the parsers, with their means over the seeds."""

    n_folds: int
    runs: list[dict[int, Scores]]  # for each parser, by seed
    curves: list[list[Point]]  # for each parser, if they were asked for
    parses: list[Doc]  # for each parser, from the first seed

    def as_dict(self) -> dict[str, Any]:
        """What `arcwise crossval --json` prints."""
        result: dict[str, Any] = super().as_dict() | {"folds": self.n_folds}
        for system, runs in zip(result["systems"], self.runs, strict=True):
            system["runs"] = [{"seed": seed, **rounded(scores.metrics)} for seed, scores in runs.items()]
        for system, curve in zip(result["systems"], self.curves, strict=False):
            system["curve"] = [point.as_dict() for point in curve]
        return result


class Contestant(NamedTuple):
    recipe: Recipe
    guides: Sequence[tuple[str, Recipe]]

    @classmethod
    def named(cls, name: FilePath, settings: Overrides, tagger: bool | str) -> Self:
        """A saved model lends only its settings: its weights may have seen any sentence."""
        recipe, guides = Recipe.named(name, settings, tagger=tagger), []
        for step in recipe.saved.steps if recipe.saved else ():
            if isinstance(step.stage, Guide):
                if not step.stage.steps:
                    raise UsageError(f"{name} needs guide files, so it cannot be trained again here")
                guides.append((step.name, _for_folds(Recipe.stored_in(Model(step.stage.steps)))))
        return cls(_for_folds(recipe), guides)


def _for_folds(recipe: Recipe) -> Recipe:
    """Folds have the treebank's own words."""
    earlier = tuple(plan for plan in recipe.earlier if plan.kind != "tokenizer")
    return replace(recipe, earlier=earlier, saved=None).without_confidence()


def crossval(
    train: Sources,
    parsers: FilePath | Sequence[FilePath] = "malt",
    *,
    folds: int = 10,
    seeds: int = 1,
    curve: bool = False,
    scheme: str | None = None,
    settings: Overrides = (),
    tagger: bool | str = False,
    **options: Unpack[TrainOptions],
) -> CrossValidation:
    """Each parser learns `seeds` times, counting from `seed`, and with `curve` also from parts of the data.

    One that has a tagger is scored from the words alone. `settings` and `tagger` go to every parser.
    """
    named = [parsers] if isinstance(parsers, str | os.PathLike) else list(parsers)
    names = [os.fspath(name) for name in named]
    if not names or len(set(names)) < len(names):
        raise UsageError("name each parser once; --seeds compares the runs of one")
    if seeds < 1 or options.get("dev") or options.get("checkpoint"):
        raise UsageError("cross-validation takes at least one seed, and no dev data or checkpoint")
    contestants = [Contestant.named(name, settings, tagger) for name in named]
    job = start_job(train, [plan for own in contestants for plan in own.recipe.plans], options, {})
    gold = Doc(checked_trees(job.train.batch, "cross-validation").batch)
    chosen, parts = choose_scheme(scheme, gold.batch.files[0]), split_folds(gold.batch, folds)
    shares, all_seeds = CURVE_SHARES if curve else (1,), range(job.seed, job.seed + seeds)
    runs = list(product(range(len(names)), shares, all_seeds))
    work = partial(_predict, Job(job.train, weights=job.weights), contestants)
    results = (job.cluster or Threads(job.threads)).map(work, [(*own, fold) for own in runs for fold in parts])
    job.progress.start("cross-validation", len(runs) * len(parts), "folds")
    scores, sizes, outcomes, parses = {}, {}, [list[Outcome]() for _ in names], []
    for number, share, seed in runs:
        done = []
        for _ in parts:
            done.append(next(results))
            job.progress.advance(1)
        parsed = join_folds(gold, parts, [predictions for predictions, _ in done])
        scores[number, share, seed], outcome = _judge(gold, parsed.written(), names[number], chosen)
        sizes[share] = round(float(np.mean([n_words for _, n_words in done])))
        if share == 1:
            outcomes[number].append(outcome)
            parses += [parsed] * (seed == job.seed)
    curves = [
        [Point(sizes[share], _mean([scores[number, share, seed] for seed in all_seeds])) for share in shares]
        for number in range(len(names))
    ]
    return CrossValidation(
        chosen,
        tuple(points[-1].scores for points in curves),
        breakdowns={},
        oracles={},
        differences=differences(outcomes, job.seed) if len(names) > 1 else [],
        n_folds=len(parts),
        runs=[{seed: scores[number, 1, seed] for seed in all_seeds} for number in range(len(names))],
        curves=curves if curve else [],
        parses=parses,
    )


def _predict(
    job: Job, contestants: Sequence[Contestant], task: tuple[int, float, int, Fold]
) -> tuple[Predictions, int]:
    """Also gives the number of training words."""
    number, share, seed, fold = task
    (recipe, guides), rest = contestants[number], replace(without_fold(job, fold), seed=seed)
    if share < 1:
        is_kept = in_stretches(rest.train.batch.n_sentences, share)
        is_kept[:2] = True  # a tagger's own folds need two
        rest = rest.select(np.flatnonzero(is_kept))
    steps = train_stack(recipe, guides, rest) if guides else recipe.train(rest)
    doc = run(stages_of(steps), job.train.select(fold), AFRESH)
    assert doc.parse
    return {**doc.tags, **of_parse(doc.parse)}, rest.train.batch.n_words


def _judge(gold: Doc, parsed: Doc, name: str, scheme: Scheme) -> tuple[Scores, Outcome]:
    (comparison,) = compare(gold, parsed, scheme=scheme)
    outcome = Outcome(comparison)
    outcome.file = name
    return replace(score(comparison), file=name), outcome


def _mean(runs: Sequence[Scores]) -> Scores:
    values = {name: np.array([own[name] for own in runs]) for name in runs[0].metrics}
    return replace(
        runs[0],
        non_trees=max(own.non_trees for own in runs),
        metrics={name: float(own.mean()) for name, own in values.items()},
        deviations={name: float(own.std(ddof=1)) for name, own in values.items() if len(runs) > 1},
    )
