"""From treebank files to a model."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec.structs import asdict
from numpy.typing import NDArray

from arcwise.errors import UsageError
from arcwise.learning.epochs import Job
from arcwise.model import Model
from arcwise.pipeline import Pipeline
from arcwise.progress import SILENT, Progress
from arcwise.recipe import Recipe
from arcwise.registry import Overrides, accepts_partial_trees
from arcwise.threads import usable_cpus
from arcwise.treebank import ReadOptions, Trees, read_trees
from arcwise.treebank.formats import FormatName
from arcwise.treebank.reader import Sources, listed

if TYPE_CHECKING:
    from arcwise.learning.checkpoints import Checkpoint
    from arcwise.tagger.training import Settings as TaggerSettings

MOST_WEIGHT = 1000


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
    progress: Progress = SILENT,
) -> Model:
    """Trains "malt" or "mst" with a preset or YAML file as `config`, and `settings` on top of it.

    With `tagger` (true, or its preset or YAML file), the model also tags, and the parser learns from predicted tags.
    `weights` tells how often, on average, an epoch takes each sentence of each file.
    A linear model saves its state in `checkpoint`, which the caller removes once the model is saved.
    """
    recipe, learn = Recipe.of(parser, config, settings), with_tagger(tagger)
    if checkpoint and hasattr(recipe.settings, "device"):
        if checkpoint.resume:
            raise UsageError("neural training keeps no checkpoints; leave out --resume")
        checkpoint = None
    job = read_job(
        [recipe], train, dev, ReadOptions(encoding, skip_invalid, input_format), seed, threads, progress, weights
    )
    if checkpoint:
        checkpoint.open({"command": parser, "--tagger": _tagger_settings(tagger), **asdict(recipe.settings)}, job)
    return Model(learn(replace(job, checkpoint=checkpoint), recipe.train), record_of(job))


def _tagger_settings(config: bool | str | Path) -> "TaggerSettings | None":
    if not config:
        return None
    from arcwise.tagger.training import resolve_tagger

    return resolve_tagger(None if config is True else config)


def with_tagger(config: bool | str | Path) -> Callable[[Job, Callable[[Job], Pipeline]], Pipeline]:
    """Checks the tagger's settings now, and returns a way to train a pipeline behind that tagger, if one is wanted."""
    if (settings := _tagger_settings(config)) is None:
        return lambda job, learn: learn(job)
    from arcwise.tagger import training

    def learn_both(job: Job, learn: Callable[[Job], Pipeline]) -> Pipeline:
        tagger, job = training.train_for_parser(settings, job)
        return replace(learn(job), tagger=tagger)

    return learn_both


def read_job(
    recipes: list[Recipe],
    train: Sources,
    dev: Sources | None,
    options: ReadOptions,
    seed: int,
    threads: int | None,
    progress: Progress,
    weights: Sequence[float] | None = None,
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
    return Job(trees, dev_trees, seed, threads or usable_cpus(), progress, weights=by_sentence)


def read_weighted(
    files: Sources, weights: Sequence[float] | None, read: Callable[[Sources], Trees]
) -> tuple[Trees, NDArray[np.float64] | None]:
    """The files' sentences, and each one's weight."""
    if weights is None:
        return read(files), None
    if len(weights) != len(listed(files)) or not all(0 < weight <= MOST_WEIGHT for weight in weights):
        raise UsageError(f"--weights takes one number for each training file, above 0 and up to {MOST_WEIGHT}")
    parts = [read(file) for file in listed(files)]
    return Trees.concatenate(parts), np.repeat(np.array(weights, float), [part.batch.n_sentences for part in parts])


def record_of(job: Job) -> dict[str, Any]:
    batch = job.trees.batch
    return {"sentences": batch.n_sentences, "words": batch.n_words, "seed": job.seed}
