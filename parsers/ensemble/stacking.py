"""Stacking (Nivre and McDonald 2008): a base parser learns how far to trust the trees of its guides."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np

from arcwise.errors import DataError, UsageError
from arcwise.features.lexicon import MOST_GUIDES
from arcwise.learning import Job
from arcwise.learning.folds import cross_predict, join_folds, of_parse, predict_fold, split_folds
from arcwise.learning.scores import attachment_scores
from arcwise.models.model import Model
from arcwise.pipeline import Doc
from arcwise.pipeline.stage import Request, Step, run, stages_of
from arcwise.progress import SILENT, Progress
from arcwise.syntax.guides import Guide, GuideFile
from arcwise.system import config
from arcwise.system.files import FilePath
from arcwise.training.data import TrainOptions, digest, read_options, record_of, start_job
from arcwise.training.recipes import Recipe, earlier_of, prepare
from arcwise.treebank import (
    Parse,
    ReadOptions,
    Source,
    Sources,
    listed,
    open_treebank,
    read_treebank,
    read_trees,
    source_name,
)
from arcwise.treebank.aligned import check_aligned

N_FOLDS = 10
COPYING_LAS = 97.0  # no parser is this good on sentences that it has not seen
SUSPICIOUS_GAP = 5.0  # in LAS, between a guide on the training data and on the dev data


def stack(
    train: Sources,
    base: FilePath,
    guides: Sequence[FilePath] = (),
    *,
    guide_files: Sequence[Source] = (),
    dev_guide_files: Sequence[Source] = (),
    folds: int = N_FOLDS,
    settings: config.Overrides = (),
    tagger: bool | str = False,
    tokenizer: bool | str = False,
    **options: Unpack[TrainOptions],
) -> Model:
    """Trains `base` on the trees of its guides: first `guides`, then `guide_files`. One tagger serves them all.

    `settings` change the base or, under `guide1` and so on, a guide.
    """
    guides = [guides] if isinstance(guides, str | os.PathLike) else guides
    if not 1 <= len(guides) + len(guide_files) <= MOST_GUIDES:
        raise UsageError(f"a stack needs from 1 to {MOST_GUIDES} guides; give --guide PARSER or --guide-file FILE")
    if len(dev_guide_files) != (len(guide_files) if options.get("dev") is not None else 0):
        raise UsageError("with --dev, each --guide-file needs a --dev-guide-file: that guide's parse of the dev data")
    layers, recipes = list(config.override_layers(settings)), {}
    for number, guide in enumerate(guides, 1):
        layers, changes = config.split(layers, f"guide{number}")
        recipes[f"guide{number}"] = _guide_recipe(guide, changes)
    # The guides need their tags before a network could give them.
    tagger = config.DEFAULT_PRESET if tagger is True or (tokenizer and not tagger) else tagger
    recipe = Recipe.named(base, layers, tagger=tagger, tokenizer=tokenizer)
    recipe = replace(recipe, earlier=earlier_of([recipe, *recipes.values()]))
    if guide_files and any(plan.kind == "tokenizer" for plan in recipe.earlier):
        raise UsageError("guide files hold words that are already cut, so this stack can have no tokenizer")
    filed, dev_filed = ([_read_guide(file, options) for file in files] for files in (guide_files, dev_guide_files))
    identity: dict[str, object] = {
        name: [own.settings, own.saved and own.saved.digest()] for name, own in recipes.items()
    }
    identity |= {"--folds": folds, "--guide-file": [*map(digest, filed + dev_filed)]}
    job = start_job(
        train, [*recipe.plans, *(own.last for own in recipes.values())], options, recipe.settings | identity
    )
    for index, doc in enumerate(filed):
        _check_unseen(doc, dev_filed[index] if dev_filed else None, job)

    named = list(zip(map(str, guides), recipes.values(), strict=True))
    return Model(train_stack(recipe, named, job, folds, filed, dev_filed), record_of(job))


def train_stack(
    recipe: Recipe,
    guides: Sequence[tuple[str, Recipe]],
    job: Job,
    folds: int = N_FOLDS,
    filed: Sequence[Doc] = (),
    dev_filed: Sequence[Doc] = (),
) -> list[Step]:
    """Each guide comes with what messages call it."""
    steps, job = prepare(recipe.earlier, job)
    parses, guide_steps = [], []
    for number, (guide, own) in enumerate(guides, 1):
        name = f"guide{number}"
        if own.saved:
            run(own.saved.stages[-1:], job.train)  # refuses foreign tags before the folds are trained
        crossed = cross_predict(job.within(name), own.last.learn, folds, f"folds of {guide}").trees
        parses.append(Parse(crossed.heads, crossed.labels, crossed.label_names))
        job.progress.note(f"{guide} has LAS {attachment_scores(job.trees, crossed)['LAS']:.2f} in cross-validation")
        parser = own.saved.steps[-1] if own.saved else own.last.train(replace(job, progress=SILENT).within(name))
        guide_steps.append(Step(name, "guide", {}, Guide([parser])))
    for number in range(len(filed)):
        guide_steps.append(Step(f"guide{len(guide_steps) + 1}", "guide", {}, GuideFile((), number)))
    guided = replace(job.train, guides=(*parses, *(Parse.from_columns(doc.batch) for doc in filed)))
    request = Request(guide_parses=[Parse.from_columns(doc.batch) for doc in dev_filed])
    job = replace(job, train=guided, dev=job.dev and run(stages_of(guide_steps), job.dev, request))
    return [*steps, *guide_steps, recipe.last.train(job)]


def write_folds(
    train: Sources,
    guide: FilePath,
    output: FilePath | None = None,
    *,
    folds: int = N_FOLDS,
    fold: int | None = None,
    **options: Unpack[TrainOptions],
) -> None:
    """Writes the training data with the guide's cross-validated trees; with `fold` (from 1), only that fold."""
    if fold is not None and not 1 <= fold <= folds:
        raise UsageError(f"--fold counts from 1 to --folds, which is {folds}")
    recipe, train = _guide_recipe(guide), listed(train)
    with open_treebank(output, train, options.get("encoding", "utf-8")) as out:
        plans = [plan for plan in recipe.earlier if plan.kind != "tokenizer"]
        job = prepare(plans, start_job(train, recipe.plans, options, {}))[1]
        batch, out.output.had_input = job.train.batch, True
        if fold is None:
            out.write(
                Doc(batch, parse=cross_predict(job, recipe.last.learn, folds, f"folds of {guide}").parse).to_bytes()
            )
        else:
            for sentences in split_folds(batch, folds)[fold - 1 : fold]:  # tiny data has fewer folds
                predictions = predict_fold(job, recipe.last.learn, sentences)
                out.write(
                    join_folds(Doc(batch.select(sentences)), [np.arange(len(sentences))], [predictions]).to_bytes()
                )


def join_fold_files(
    train: Sources, files: Sequence[Source], output: FilePath | None, options: ReadOptions, progress: Progress = SILENT
) -> None:
    """Makes of each fold's file what `write_folds` writes for all. `cat` would misplace repeated sentences."""
    train = listed(train)
    with open_treebank(output, [*train, *files], options.encoding, progress) as out:
        batch = read_trees(train, options, progress, partial=True).batch
        folds, predictions = split_folds(batch, len(files)), []
        for number, (fold, file) in enumerate(zip(folds, files, strict=False), 1):
            parsed = read_treebank(file, replace(options, skip_invalid=False, tree="parse"))
            try:
                check_aligned(batch.select(fold), parsed)
            except DataError as error:
                raise DataError(
                    f"this is not fold {number} of {len(files)}; give every fold's file, in order ({error})",
                    file=source_name(file),
                ) from None
            predictions.append(of_parse(Parse.from_columns(parsed)))
        out.write(join_folds(Doc(batch), folds, predictions).to_bytes())


def _guide_recipe(name: FilePath, changes: Sequence[config.Layer] | None = None) -> Recipe:
    """A saved guide whose settings are changed is trained anew."""
    recipe = Recipe.named(name, changes or ()).without_confidence()
    if recipe.saved and recipe.saved.kind == "stack":
        raise UsageError(f"{name} is a stack, and cannot be a guide; give its members as guides instead")
    return replace(recipe, saved=None) if changes else recipe


def _read_guide(file: Source, options: TrainOptions) -> Doc:
    return Doc(read_treebank(file, replace(read_options(options), format=None, tree="parse")))


def _check_unseen(guide: Doc, dev_guide: Doc | None, job: Job) -> None:
    def las(gold: Doc, parsed: Doc) -> float:
        check_aligned(gold.batch, parsed.batch)
        return attachment_scores(gold.trees, Parse.from_columns(parsed.batch))["LAS"]

    remedy = "Parse each part of the training data with a model trained on the rest, as `arcwise stack folds` does"
    if (score := las(job.train, guide)) >= COPYING_LAS:
        cause = f"this guide nearly equals the gold trees (LAS {score:.1f}), so the stack would only learn to copy it"
        raise DataError(f"{cause}. {remedy}", file=guide.name)
    if job.dev and dev_guide and score > (dev_score := las(job.dev, dev_guide)) + SUSPICIOUS_GAP:
        job.progress.warn(
            f"{guide.name} has LAS {score:.1f}, but the guide has {dev_score:.1f} on the dev data; if it was "
            f"trained on these sentences, the stack will trust it too much. {remedy}"
        )
