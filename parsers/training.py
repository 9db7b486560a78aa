"""From treebank files to a model."""

from pathlib import Path

from arcwise.learning.epochs import Job
from arcwise.model import Model
from arcwise.pipeline import Pipeline
from arcwise.progress import SILENT, Progress
from arcwise.recipe import Recipe
from arcwise.registry import Overrides, accepts_partial_trees
from arcwise.threads import usable_cpus
from arcwise.treebank import ReadOptions, read_trees
from arcwise.treebank.formats import FormatName
from arcwise.treebank.reader import Sources


def train(
    parser: str,
    train: Sources,
    *,
    dev: Sources | None = None,
    config: str | Path | None = None,
    settings: Overrides = (),
    seed: int = 1,
    threads: int | None = None,
    encoding: str = "utf-8",
    input_format: FormatName = "conllu",
    skip_invalid: bool = False,
    progress: Progress = SILENT,
) -> Model:
    """Trains "malt" or "mst" with a preset or YAML file as `config`, and `settings` on top of it."""
    recipe = Recipe.of(parser, config, settings)
    job = read_job([recipe], train, dev, ReadOptions(encoding, skip_invalid, input_format), seed, threads, progress)
    return as_model(recipe.train(job), job)


def read_job(
    recipes: list[Recipe],
    train: Sources,
    dev: Sources | None,
    options: ReadOptions,
    seed: int,
    threads: int | None,
    progress: Progress,
) -> Job:
    """Reads data that all of the recipes can learn from."""
    partial = all(accepts_partial_trees(recipe.kind) for recipe in recipes)
    trees = read_trees(train, options, progress, partial=partial)
    dev_trees = None if dev is None else read_trees(dev, options, progress, partial=partial)
    batch = trees.batch
    progress.note(f"{batch.n_sentences:,} sentences, {batch.n_words:,} words and {len(trees.label_names)} labels")
    if n_open := int(((trees.heads < 0) | (trees.labels < 0)).sum()):
        progress.warn(f"{n_open:,} training words have no HEAD or no DEPREL; learning from the rest")
    return Job(trees, dev_trees, seed, threads or usable_cpus(), progress)


def as_model(pipeline: Pipeline, job: Job) -> Model:
    batch = job.trees.batch
    return Model(pipeline, {"sentences": batch.n_sentences, "words": batch.n_words, "seed": job.seed})
