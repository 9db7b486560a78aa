"""Finds the code for each kind of parser, which is imported only when it is needed."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arcwise.learning.epochs import Job
    from arcwise.learning.settings import ParserSettings
    from arcwise.parser import Parser
    from arcwise.storage import Component

PARSERS = ("malt", "mst")

_TRAINERS = {  # each module has Settings, complete and train
    ("malt", "default"): "malt.training",
    ("malt", "neural"): "neural.transition_training",
    ("mst", "default"): "mst.training",
    ("mst", "neural"): "neural.graph_training",
    ("mst", "transformer"): "neural.transformer_training",
}
_NEURAL_PARSERS = {"malt": "neural.transition_parser", "mst": "neural.graph_parser"}

Overrides = Sequence[str] | Mapping[str, object]


def resolve_settings(
    parser: str, config: str | Path | Mapping[str, object] | None = None, overrides: Overrides = ()
) -> "ParserSettings":
    """The complete, checked settings, with every feature template spelled out."""
    from arcwise.config import preset_family, resolve, suggest
    from arcwise.errors import UsageError

    if parser not in PARSERS:
        raise UsageError(f"there is no parser '{parser}'; {suggest(parser, PARSERS)}")
    family = preset_family(parser, config)
    if (parser, family) not in _TRAINERS:
        raise UsageError(f"{config} has {family} settings, which {parser} does not take")
    module = import_module(f"arcwise.{_TRAINERS[parser, family]}")
    settings: ParserSettings = module.complete(resolve(parser, module.Settings, config, overrides))
    return settings


def accepts_partial_trees(parser: str) -> bool:
    return parser == "mst"


def train_parser(parser: str, settings: "ParserSettings", job: "Job") -> "Parser":
    if hasattr(settings, "device"):
        import_module("arcwise.neural.extras").require_training()
    trained: Parser = import_module(type(settings).__module__).train(settings, job)
    return trained


def load_parser(component: "Component") -> "Parser":
    if component.kind == "dmv":
        from arcwise.induction.dmv_parser import load

        return load(component)
    if component.kind not in PARSERS:
        raise ValueError(f"unknown kind of parser '{component.kind}'")
    module = f"{component.kind}.parser"
    if "network" in component.parts:
        import_module("arcwise.neural.extras").require_parsing()
        module = _NEURAL_PARSERS[component.kind]
    parser: Parser = import_module(f"arcwise.{module}").load(component)
    return parser
