"""Goes on training a model on new data, with its weights as the starting point."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

import msgspec

from arcwise.errors import UsageError
from arcwise.models.model import Model, load
from arcwise.models.registry import KINDS
from arcwise.system.config import Overrides
from arcwise.system.files import FilePath
from arcwise.training.data import TrainOptions, record_of, start_job
from arcwise.training.recipes import Recipe
from arcwise.treebank import Sources

# The old weights mean nothing under other values of these, and keep their tables.
FIXED_SETTINGS = (
    *("system", "direction", "projectivize", "covered_roots", "order", "decoder", "global_parts"),
    *("max_bits", "weights_per_word"),
)
FIXED_IN_NETWORKS = (
    *("encoder", "tagging", "affixes", "embedding", "hidden", "layers", "vectors", "most_vectors"),
    *("arcs", "labels", "width", "pair_width", "addresses", "pairs", "features"),
)


def fine_tune(model: FilePath, train: Sources, *, settings: Overrides = (), **options: Unpack[TrainOptions]) -> Model:
    """Every stage is tuned but the tokenizer. New words, tags and labels are learned."""
    old = load(model)
    if not _is_single(old) or not all(KINDS[step.kind].is_linear or KINDS[step.kind].is_neural for step in old.steps):
        raise UsageError(f"{model} is not a single parser or a tagger, and only those can be fine-tuned")
    recipe = Recipe.stored_in(old, settings)
    for step, plan in zip(old.steps, recipe.plans, strict=False):
        fixed = FIXED_SETTINGS + FIXED_IN_NETWORKS * KINDS[step.kind].is_neural
        prefix = "" if step is old.steps[-1] else f"{step.name}."
        _check_unchanged(step.settings, msgspec.to_builtins(plan.settings), fixed, prefix)
    if len(recipe.plans) != len(old.steps):
        raise UsageError("fine-tuning can neither add a stage nor remove one")
    last: Any = old.stages[-1]
    job = start_job(
        train, recipe.plans, options, {"--from": old.digest(), **recipe.settings}, prior=last.layout.lexicon
    )
    if recipe.settings.get("unique_labels") != old.settings.get("unique_labels"):
        freed = replace(last, labels=replace(last.labels, unique=[]))
        old = replace(old, steps=[*old.steps[:-1], old.steps[-1]._replace(stage=freed)])
    return Model(recipe.train(job, old), record_of(job) | {"from": old.training})


def load_linear(path: FilePath) -> Model:
    model = load(path)
    if not _is_single(model) or not all(KINDS[step.kind].is_linear for step in model.steps):
        raise UsageError(f"{path} is not a single linear parser or a tagger, and only those can be adapted this way")
    return model


def _is_single(model: Model) -> bool:
    """A network that has been cut down to its tagger would come back as a parser."""
    last = model.steps[-1]
    return model.kind not in ("tokenize", "stack") and (last.name == "parser" or last.kind == "tagger")


def _check_unchanged(old: Mapping[str, Any], new: Mapping[str, Any], fixed: Sequence[str], prefix: str) -> None:
    for name, value in old.items():
        if isinstance(value, dict):
            _check_unchanged(value, new.get(name, value), fixed, f"{prefix}{name}.")
        elif name in fixed and new.get(name, value) != value:
            raise UsageError(f"fine-tuning cannot change the setting {prefix}{name}")
