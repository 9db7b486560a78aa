"""How to train a parser, apart from the data."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import msgspec

from arcwise import storage
from arcwise.config import suggest
from arcwise.errors import UsageError
from arcwise.learning.epochs import Job
from arcwise.learning.settings import ParserSettings
from arcwise.model import load
from arcwise.pipeline import Pipeline
from arcwise.registry import PARSERS, Overrides, resolve_settings, train_parser


@dataclass(frozen=True)
class Recipe:
    kind: str
    settings: ParserSettings
    saved: Pipeline | None = None  # the model that the settings come from, if any

    @classmethod
    def of(cls, kind: str, config: str | Path | None = None, overrides: Overrides = ()) -> Self:
        return cls(kind, resolve_settings(kind, config, overrides))

    @classmethod
    def named(cls, name: str | os.PathLike[str], overrides: Overrides = ()) -> Self:
        """`malt` or `mst`, either with `:PRESET` or `:FILE.yaml`, or the path of a model."""
        kind, _, config = os.fspath(name).partition(":")
        if isinstance(name, str) and kind in PARSERS:
            return cls.of(kind, config or None, overrides)
        if not os.path.exists(name):
            raise UsageError(f"'{name}' is neither a parser nor a model file; {suggest(kind, PARSERS)}")
        if os.fspath(name).lower().endswith((".yaml", ".yml")) and not storage.is_model(name):
            raise UsageError(f"say which parser {name} is for: malt:{name} or mst:{name}")
        saved = load(name).pipeline
        return replace(cls.stored_in(saved, overrides), saved=saved)

    @classmethod
    def stored_in(cls, pipeline: Pipeline, overrides: Overrides = ()) -> Self:
        return cls(pipeline.kind, resolve_settings(pipeline.kind, pipeline.settings, overrides))

    def without_confidence(self) -> Self:
        """For a parser whose trees alone are wanted, which then learns from all its data throughout."""
        if not hasattr(self.settings, "calibrate"):
            return self
        return replace(self, settings=msgspec.structs.replace(self.settings, calibrate=False))

    def train(self, job: Job) -> Pipeline:
        return Pipeline(self.kind, train_parser(self.kind, self.settings, job), msgspec.to_builtins(self.settings))
