"""Goes on training a model on new data, with its weights as the starting point."""

from dataclasses import replace

from arcwise.errors import UsageError
from arcwise.learning.epochs import Job
from arcwise.malt.parser import MaltParser
from arcwise.model import FilePath, Model
from arcwise.mst.parser import MstParser
from arcwise.pipeline import Pipeline
from arcwise.progress import SILENT, Progress
from arcwise.recipe import Recipe
from arcwise.registry import Overrides
from arcwise.tagger import training as tagging
from arcwise.tagger.model import TagModel, load_any
from arcwise.tagger.tagger import Tagger
from arcwise.threads import usable_cpus
from arcwise.training import read_job, record_of
from arcwise.treebank import ReadOptions
from arcwise.treebank.reader import Sources

# The old weights mean nothing under other values of these.
FIXED_SETTINGS = ("system", "direction", "projectivize", "covered_roots", "order", "decoder")


def fine_tune(
    model: FilePath,
    train: Sources,
    *,
    dev: Sources | None = None,
    settings: Overrides = (),
    seed: int = 1,
    threads: int | None = None,
    encoding: str = "utf-8",
    skip_invalid: bool = False,
    progress: Progress = SILENT,
) -> Model | TagModel:
    """Takes a parser, a tagger, or a parser with its tagger. New words, tags and labels are learned."""
    old, options = load_any(model), ReadOptions(encoding, skip_invalid)
    if isinstance(old, TagModel):
        tagger_settings = tagging.resolve_tagger(old.settings, settings)
        data = tagging.read_tagged(train, options, progress)
        dev_data = None if dev is None else tagging.read_tagged(dev, options, progress)
        job = Job(data, dev_data, seed, threads or usable_cpus(), progress)
        return TagModel(
            tagging.train(tagger_settings, job, single(old.tagger)), record_of(job) | {"from": old.training}
        )
    pipeline = linear_pipeline(old, model)
    recipe = Recipe.stored_in(pipeline, settings)
    for name in FIXED_SETTINGS:
        if getattr(recipe.settings, name, None) != pipeline.settings.get(name):
            raise UsageError(f"fine-tuning cannot change the setting {name}")
    job, tagger = read_job([recipe], train, dev, options, seed, threads, progress), None
    if pipeline.tagger:
        prior = single(pipeline.tagger)
        tagger, job = tagging.train_for_parser(tagging.resolve_tagger(prior.settings), job, prior)
    tuned = replace(recipe.train(replace(job, prior=pipeline.parser)), tagger=tagger)
    return Model(tuned, record_of(job) | {"from": old.training})


def linear_pipeline(model: Model, path: FilePath) -> Pipeline:
    if model.pipeline.guides or not isinstance(model.pipeline.parser, MaltParser | MstParser):
        raise UsageError(f"{path} is not a single linear parser or a tagger, and only those can be adapted this way")
    return model.pipeline


def single(tagger: object) -> Tagger:
    if not isinstance(tagger, Tagger):
        raise UsageError("an interpolated tagger cannot learn more; fine-tune its members, and interpolate again")
    return tagger
