"""From treebank files to a model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from arcwise.errors import UsageError
from arcwise.features.fit import Fit, find_untaggable
from arcwise.features.lexicon import WHOLE_FIELDS, Lexicon
from arcwise.learning.epochs import Job, warn_of_overlap
from arcwise.learning.weighting import read_weighted
from arcwise.model import Model
from arcwise.progress import WARNINGS, Progress
from arcwise.recipe import Recipe
from arcwise.registry import Overrides, accepts_partial_trees
from arcwise.threads import usable_cpus
from arcwise.treebank import ReadOptions, Trees, read_trees
from arcwise.treebank.formats import FormatName
from arcwise.treebank.reader import Sources

if TYPE_CHECKING:
    from arcwise.learning.checkpoints import Checkpoint


def train(
    parser: str,
    train: Sources,
    *,
    dev: Sources | None = None,
    config: str | Path | None = None,
    settings: Overrides = (),
    tagger: bool | str | Path = False,
    weights: Sequence[float] | None = None,
    seed: int = 1,
    threads: int | None = None,
    encoding: str = "utf-8",
    input_format: FormatName = "conllu",
    skip_invalid: bool = False,
    checkpoint: "Checkpoint | None" = None,
    progress: Progress = WARNINGS,
) -> Model:
    """Trains "malt" or "mst" with a preset or YAML file as `config`, and `settings` on top of it.

    With `tagger` (true, or its preset or YAML file), the model also tags, and the parser learns from predicted tags.
    `weights` tells how often, on average, an epoch takes each sentence of each file.
    A linear model saves its state in `checkpoint`, which the caller removes once the model is saved.
    """
    recipe = Recipe.of(parser, config, settings, tagger)
    if checkpoint and hasattr(recipe.settings, "device"):
        if checkpoint.resume:
            raise UsageError("neural training keeps no checkpoints; leave out --resume")
        checkpoint = None
    options = ReadOptions(encoding, skip_invalid, input_format)
    job = read_job([recipe], train, dev, options, seed, threads, progress, weights)
    if checkpoint:
        checkpoint.open({"command": parser, **recipe.all_settings}, job)
    return Model(recipe.train(replace(job, checkpoint=checkpoint)), record_of(job))


def read_job(
    recipes: list[Recipe],
    train: Sources,
    dev: Sources | None,
    options: ReadOptions,
    seed: int,
    threads: int | None,
    progress: Progress,
    weights: Sequence[float] | None = None,
    *,
    has_tagger: bool = False,
    prior: Lexicon | None = None,
) -> Job:
    """Reads data that all of the recipes can learn from."""
    partial = all(accepts_partial_trees(recipe.kind) for recipe in recipes)
    trees, by_sentence = read_weighted(
        train, weights, lambda files: read_trees(files, options, progress, partial=partial)
    )
    dev_trees = None if dev is None else read_trees(dev, options, progress, partial=partial)
    batch = trees.batch
    progress.note(f"{batch.n_sentences:,} sentences, {batch.n_words:,} words and {len(trees.label_names)} labels")
    if n_open := int(((trees.heads < 0) | (trees.labels < 0)).sum()):
        progress.warn(f"{n_open:,} training words have no HEAD or no DEPREL; learning from the rest")
    if dev_trees:
        warn_of_overlap(batch, dev_trees.batch, progress)
        if not (has_tagger or any(recipe.tagger or hasattr(recipe.settings, "encoder") for recipe in recipes)):
            lexicon = Lexicon.collect(batch)
            dev_trees = _fitting(dev_trees, prior.merged(lexicon) if prior else lexicon, options, progress)
    return Job(trees, dev_trees, seed, threads or usable_cpus(), progress, weights=by_sentence)


def _fitting(dev: Trees, lexicon: Lexicon, options: ReadOptions, progress: Progress) -> Trees:
    """Judges dev data as `parse` would."""
    words = lexicon.extract(dev.batch)
    faults = find_untaggable(lexicon, words, dev.batch)
    if faults and (not options.skip_invalid or len(faults) == words.n_sentences):
        raise faults[min(faults)]
    for error in faults.values():
        progress.warn(f"skipped {error}")
    for _, complaint in Fit.of(lexicon, words, dev.batch).complaints(lexicon, WHOLE_FIELDS):
        progress.warn(f"{', '.join(dev.batch.files)}: {complaint}")
    return dev.select(np.setdiff1d(np.arange(words.n_sentences), list(faults))) if faults else dev


def record_of(job: Job) -> dict[str, Any]:
    batch = job.trees.batch
    return {"sentences": batch.n_sentences, "words": batch.n_words, "seed": job.seed}
