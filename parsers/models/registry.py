"""Every kind of stage, and where its code is. That code is imported only when it is needed."""

from importlib import import_module
from typing import Any, Literal, NamedTuple

from arcwise.pipeline import Stage, Step
from arcwise.pipeline.stage import ONLY_TAGS
from arcwise.system.storage import Component


class Kind(NamedTuple):
    command: str  # also the folder of its presets
    preset: str  # the one that has its settings
    stage: str  # the module with `load(component)`
    trainer: str  # the module with `Settings`, `complete(settings)` and `train(settings, job)`
    learns_from: Literal["words", "tagged words", "trees", "partial trees"]
    needs_tags: bool = True
    is_linear: bool = False  # can it be interpolated?

    @property
    def is_neural(self) -> bool:
        return self.stage.startswith("neural.")

    @property
    def training(self) -> Any:
        return import_module(f"arcwise.{self.trainer}")


KINDS = {
    "tokenizer": Kind(
        "tokenize", "default", "tokenizer.tokenizer", "tokenizer.training", "words", needs_tags=False, is_linear=True
    ),
    "tagger": Kind("tag", "default", "tagger.tagger", "tagger.training", "words", needs_tags=False, is_linear=True),
    "malt": Kind("malt", "default", "malt.parser", "malt.training", "trees", is_linear=True),
    "mst": Kind("mst", "default", "mst.parser", "mst.training", "partial trees", is_linear=True),
    "malt-neural": Kind("malt", "neural", "neural.transition_parser", "neural.transition_training", "trees"),
    "mst-neural": Kind("mst", "neural", "neural.graph_parser", "neural.graph_training", "partial trees"),
    "mst-transformer": Kind(
        "mst", "transformer", "neural.graph_parser", "neural.transformer_training", "partial trees", needs_tags=False
    ),
    "dmv": Kind("dmv", "default", "induction.dmv_parser", "induction.dmv", "tagged words"),
}
PARSERS = ("malt", "mst")


def load_steps(component: Component) -> list[Step]:
    """What `store_steps` made."""
    if not component.parts:
        raise ValueError("it has no stages")
    return [
        Step(name, part.kind, part.get("settings", dict[str, Any]), load_stage(part.kind, part.part("stage")))
        for name, part in component.parts.items()
    ]


def load_stage(kind: str, component: Component) -> Stage:
    if kind == "guide":
        from arcwise.syntax.guides import Guide, GuideFile

        return Guide(load_steps(component)) if component.parts else GuideFile((), component.get("number", int))
    if kind not in KINDS:
        raise ValueError(f"unknown kind of stage '{kind}'")
    stage: Stage = import_module(f"arcwise.{KINDS[kind].stage}").load(component)
    return (ONLY_TAGS in component.meta and stage.as_tagger()) or stage
