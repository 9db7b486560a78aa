"""Stacking (Nivre and McDonald 2008): a base parser learns how far to trust the trees of its guides."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from arcwise.constraints import parse_words
from arcwise.errors import DataError, UsageError
from arcwise.features.lexicon import MOST_GUIDES
from arcwise.learning.epochs import Job, attachment_scores
from arcwise.learning.folds import Fold, join_folds, map_folds, run_fold, split_folds
from arcwise.model import Model
from arcwise.parser import Parse
from arcwise.pipeline import Pipeline
from arcwise.progress import SILENT, WARNINGS, Progress
from arcwise.recipe import Recipe
from arcwise.registry import Overrides
from arcwise.tagger import training as tagging
from arcwise.training import read_job, record_of
from arcwise.treebank import (
    Batch,
    Field,
    ReadOptions,
    Source,
    Strings,
    Trees,
    read_treebank,
    read_trees,
    render,
    source_name,
)
from arcwise.treebank.aligned import check_aligned
from arcwise.treebank.formats import open_treebank
from arcwise.treebank.reader import Sources, listed
from arcwise.workers import Workers

Member = str | os.PathLike[str]

COPYING_LAS = 97.0  # no parser is this good on sentences that it has not seen
SUSPICIOUS_GAP = 5.0  # in LAS, between a guide on the training data and on the dev data


def stack(
    train: Sources,
    base: Member,
    guides: Sequence[Member] = (),
    *,
    guide_files: Sequence[Source] = (),
    dev: Sources | None = None,
    dev_guide_files: Sequence[Source] = (),
    folds: int = 10,
    settings: Overrides = (),
    tagger: bool | str = False,
    seed: int = 1,
    threads: int | None = None,
    cluster: Workers | None = None,
    encoding: str = "utf-8",
    skip_invalid: bool = False,
    progress: Progress = WARNINGS,
) -> Model:
    """Trains `base`, with `settings` on top, on the trees of its guides: first `guides`, then `guide_files`."""
    guides = [guides] if isinstance(guides, str | os.PathLike) else guides
    if not 1 <= len(guides) + len(guide_files) <= MOST_GUIDES:
        raise UsageError(f"a stack needs from 1 to {MOST_GUIDES} guides; give --guide PARSER or --guide-file FILE")
    if len(dev_guide_files) != (len(guide_files) if dev is not None else 0):
        raise UsageError("with --dev, each --guide-file needs a --dev-guide-file: that guide's parse of the dev data")
    base_recipe, recipes = Recipe.named(base, settings), [_guide_recipe(guide) for guide in guides]
    options = ReadOptions(encoding, skip_invalid)
    # One tagger serves all the members.
    base_recipe = replace(base_recipe, tagger=_choose_tagger(tagger, [base_recipe, *recipes]))
    recipes = [replace(recipe, tagger=None) for recipe in recipes]
    job = read_job([base_recipe, *recipes], train, dev, options, seed, threads, progress)
    filed = [_read_guide(file, job.trees, options) for file in guide_files]
    dev_filed = [_read_guide(file, job.dev, options) for file in dev_guide_files if job.dev]
    for index, file in enumerate(guide_files):
        _check_unseen(file, filed[index], dev_filed[index] if dev_filed else None, job)

    trained_tagger, job = base_recipe.with_predicted_tags(job)
    models: list[Pipeline] = []
    parses = []
    for name, recipe in zip(guides, recipes, strict=True):
        if recipe.saved:
            recipe.saved.parse(job.trees.batch)  # refuses foreign tags before the folds are trained
        parses.append(cross_parse(recipe, job, folds, f"folds of {name}", cluster))
        progress.note(f"{name} has LAS {attachment_scores(job.trees, parses[-1])['LAS']:.2f} in cross-validation")
        models.append(replace(recipe.saved or recipe.train(replace(job, progress=SILENT)), tagger=None))
    dev_parses = [model.parse(job.dev.batch) for model in models if job.dev]
    guided = replace(job, guides=parses + filed, dev_guides=dev_parses + dev_filed)
    pipeline = replace(base_recipe, tagger=None).train(guided)
    return Model(replace(pipeline, guides=(*models, *[None] * len(filed)), tagger=trained_tagger), record_of(job))


def _choose_tagger(config: bool | str, members: Sequence[Recipe]) -> tagging.Settings | None:
    if isinstance(config, str):
        return tagging.resolve_tagger(config)
    return next((member.tagger for member in members if member.tagger), tagging.resolve_tagger() if config else None)


def write_folds(
    train: Sources,
    guide: Member,
    output: str | os.PathLike[str] | None = None,
    *,
    folds: int = 10,
    fold: int | None = None,
    seed: int = 1,
    threads: int | None = None,
    cluster: Workers | None = None,
    encoding: str = "utf-8",
    skip_invalid: bool = False,
    progress: Progress = WARNINGS,
) -> None:
    """Writes the training data with the guide's cross-validated trees; with `fold` (from 1), only that fold."""
    if fold is not None and not 1 <= fold <= folds:
        raise UsageError(f"--fold counts from 1 to --folds, which is {folds}")
    recipe = _guide_recipe(guide)
    train = listed(train)
    with open_treebank(output, train, encoding, progress) as out:
        job = read_job([recipe], train, None, ReadOptions(encoding, skip_invalid), seed, threads, progress)
        batch, out.output.had_input = job.trees.batch, True
        job = recipe.with_predicted_tags(job)[1]
        recipe = replace(recipe, tagger=None)
        if fold is None:
            out.write(_rendered(batch, cross_parse(recipe, job, folds, f"folds of {guide}", cluster)))
        else:
            for sentences in split_folds(batch, folds)[fold - 1 : fold]:  # tiny data has fewer folds
                out.write(_rendered(batch.select(sentences), run_fold(job, partial(_parse_fold, recipe), sentences)))


def join_fold_files(
    train: Sources,
    files: Sequence[Source],
    output: str | os.PathLike[str] | None = None,
    *,
    encoding: str = "utf-8",
    skip_invalid: bool = False,
    progress: Progress = WARNINGS,
) -> None:
    """Makes of each fold's file what `write_folds` writes for all. `cat` would misplace repeated sentences."""
    train = listed(train)
    with open_treebank(output, [*train, *files], encoding, progress) as out:
        batch = read_trees(train, ReadOptions(encoding, skip_invalid), progress, partial=True).batch
        folds, parses = split_folds(batch, len(files)), []
        for number, (fold, file) in enumerate(zip(folds, files, strict=False), 1):
            parsed = read_treebank(file, ReadOptions(encoding))
            try:
                check_aligned(batch.select(fold), parsed)
            except DataError as error:
                raise DataError(
                    f"this is not fold {number} of {len(files)}; give every fold's file, in order ({error})",
                    file=source_name(file),
                ) from None
            parses.append(Parse.from_columns(parsed))
        out.write(_rendered(batch, _joined(batch, folds, parses)))


def cross_parse(recipe: Recipe, job: Job, n_folds: int, task: str, cluster: Workers | None = None) -> Parse:
    """Each training sentence's tree from a model that never saw it."""
    folds = split_folds(job.trees.batch, n_folds)
    parses = map_folds(job, folds, partial(_parse_fold, replace(recipe, saved=None)), task, cluster)
    return _joined(job.trees.batch, folds, parses)


def _parse_fold(recipe: Recipe, rest: Job, held_out: Batch) -> Parse:
    model = recipe.train(rest)
    return parse_words(model.parser, model.prepare(held_out).words)  # a rare tag may be in one fold alone


def _rendered(batch: Batch, parse: Parse) -> bytes:
    return render(batch, {Field.HEAD: parse.heads, Field.DEPREL: Strings(parse.labels, parse.label_names)})


def _joined(batch: Batch, folds: Sequence[Fold], parses: Sequence[Parse]) -> Parse:
    heads, _ = join_folds(batch, folds, [parse.heads for parse in parses])
    labels = join_folds(batch, folds, [parse.labels for parse in parses], [parse.label_names for parse in parses])
    return Parse(heads, *labels)


def _guide_recipe(name: Member) -> Recipe:
    recipe = Recipe.named(name).without_confidence()
    if recipe.saved and recipe.saved.guides:
        raise UsageError(f"{name} is a stack, and cannot be a guide; give its members as guides instead")
    return recipe


def _read_guide(file: Source, gold: Trees, options: ReadOptions) -> Parse:
    batch = read_treebank(file, options)
    check_aligned(gold.batch, batch)
    return Parse.from_columns(batch)


def _check_unseen(file: Source, parse: Parse, dev_parse: Parse | None, job: Job) -> None:
    remedy = "Parse each part of the training data with a model trained on the rest, as `arcwise stack folds` does"
    score = attachment_scores(job.trees, parse)["LAS"]
    if score >= COPYING_LAS:
        raise DataError(
            f"this guide nearly equals the gold trees (LAS {score:.1f}), so the stack would only learn to copy it. "
            f"{remedy}",
            file=source_name(file),
        )
    if job.dev and dev_parse and score > (dev_score := attachment_scores(job.dev, dev_parse)["LAS"]) + SUSPICIOUS_GAP:
        job.progress.warn(
            f"{source_name(file)} has LAS {score:.1f}, but the guide has {dev_score:.1f} on the dev data; if it was "
            f"trained on these sentences, the stack will trust it too much. {remedy}"
        )
