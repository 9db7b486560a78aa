"""Goes on training a model on new data, with its weights as the starting point."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import msgspec

from arcwise.errors import UsageError
from arcwise.files import FilePath
from arcwise.malt.parser import MaltParser
from arcwise.model import Model
from arcwise.mst.parser import MstParser
from arcwise.pipeline import Pipeline
from arcwise.progress import SILENT, Progress
from arcwise.recipe import Recipe
from arcwise.registry import Overrides
from arcwise.tagger import training as tagging
from arcwise.tagger.model import TagModel, load_any
from arcwise.tagger.tagger import Tagger
from arcwise.training import read_job, record_of
from arcwise.treebank import ReadOptions
from arcwise.treebank.reader import Sources

# The old weights mean nothing under other values of these, and keep their tables.
FIXED_SETTINGS = (
    *("system", "direction", "projectivize", "covered_roots", "order", "decoder", "global_parts"),
    *("max_bits", "weights_per_word"),
)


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
        _check_unchanged(old.settings, msgspec.to_builtins(tagger_settings))
        job = tagging.read_job(train, dev, options, seed, threads, progress)
        return TagModel(
            tagging.train(tagger_settings, job, single(old.tagger)), record_of(job) | {"from": old.training}
        )
    pipeline = linear_pipeline(old, model)
    recipe = Recipe.stored_in(pipeline, settings)
    _check_unchanged(pipeline.all_settings, recipe.all_settings)
    if bool(recipe.tagger) != bool(pipeline.tagger):
        raise UsageError("fine-tuning can neither add a tagger nor remove one")
    job, tagger = read_job([recipe], train, dev, options, seed, threads, progress, prior=pipeline.parser.lexicon), None
    if recipe.tagger:
        tagger, job = tagging.train_for_parser(recipe.tagger, job, single(pipeline.tagger))
    prior: Any = pipeline.parser
    if recipe.all_settings["unique_labels"] != pipeline.settings["unique_labels"]:
        prior = replace(prior, labels=replace(prior.labels, unique=[]))
    tuned = replace(replace(recipe, tagger=None).train(replace(job, prior=prior)), tagger=tagger)
    return Model(tuned, record_of(job) | {"from": old.training})


def _check_unchanged(old: Mapping[str, Any], new: Mapping[str, Any], prefix: str = "") -> None:
    for name, value in old.items():
        if isinstance(value, dict):
            _check_unchanged(value, new.get(name, value), f"{prefix}{name}.")
        elif name in FIXED_SETTINGS and new[name] != value:
            raise UsageError(f"fine-tuning cannot change the setting {prefix}{name}")


def linear_pipeline(model: Model, path: FilePath) -> Pipeline:
    if model.pipeline.guides or not isinstance(model.pipeline.parser, MaltParser | MstParser):
        raise UsageError(f"{path} is not a single linear parser or a tagger, and only those can be adapted this way")
    return model.pipeline


def single(tagger: object) -> Tagger:
    if not isinstance(tagger, Tagger):
        raise UsageError("an interpolated tagger cannot learn more; fine-tune its members, and interpolate again")
    return tagger
