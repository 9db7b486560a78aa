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

Overrides = Sequence[str] | Mapping[str, object]


def resolve_settings(
    parser: str, config: str | Path | Mapping[str, object] | None = None, overrides: Overrides = ()
) -> "ParserSettings":
    """The complete, checked settings, with every feature template spelled out."""
    from arcwise.config import resolve, suggest
    from arcwise.errors import UsageError

    if parser not in PARSERS:
        raise UsageError(f"there is no parser '{parser}'; {suggest(parser, PARSERS)}")
    module = import_module(f"arcwise.{parser}.training")
    settings: ParserSettings = module.complete(resolve(parser, module.Settings, config, overrides))
    return settings


def accepts_partial_trees(parser: str) -> bool:
    return parser == "mst"


def train_parser(parser: str, settings: "ParserSettings", job: "Job") -> "Parser":
    trained: Parser = import_module(f"arcwise.{parser}.training").train(settings, job)
    return trained


def load_parser(component: "Component") -> "Parser":
    if component.kind not in PARSERS:
        raise ValueError(f"unknown kind of parser '{component.kind}'")
    parser: Parser = import_module(f"arcwise.{component.kind}.parser").load(component)
    return parser
