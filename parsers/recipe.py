"""How to train a parser, apart from the data."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import msgspec

from arcwise import storage
from arcwise.config import TAGGER, resolve_section, suggest
from arcwise.errors import UsageError
from arcwise.learning.epochs import Job
from arcwise.learning.settings import ParserSettings
from arcwise.model import load
from arcwise.pipeline import Pipeline
from arcwise.registry import PARSERS, Overrides, resolve_settings, train_parser
from arcwise.tagger import training as tagging
from arcwise.tagger.tagger import Tagger


@dataclass(frozen=True)
class Recipe:
    kind: str
    settings: ParserSettings
    tagger: tagging.Settings | None = None
    saved: Pipeline | None = None  # the model that the settings come from, if any

    @classmethod
    def of(
        cls,
        kind: str,
        config: str | Path | Mapping[str, object] | None = None,
        overrides: Overrides = (),
        tagger: bool | str | Path = False,
    ) -> Self:
        settings = resolve_settings(kind, config, overrides)
        section = resolve_section(kind, tagging.Settings, config, overrides, tagger)
        return cls(kind, settings, section and tagging.complete(section))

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
        return cls.of(pipeline.kind, pipeline.all_settings, overrides)

    def without_confidence(self) -> Self:
        """For a parser whose trees alone are wanted, which then learns from all its data throughout."""
        if not hasattr(self.settings, "calibrate"):
            return self
        return replace(self, settings=msgspec.structs.replace(self.settings, calibrate=False))

    @property
    def all_settings(self) -> dict[str, Any]:
        return dict(
            msgspec.to_builtins(self.settings), **{TAGGER: msgspec.to_builtins(self.tagger)} if self.tagger else {}
        )

    def with_predicted_tags(self, job: Job) -> tuple[Tagger | None, Job]:
        return tagging.train_for_parser(self.tagger, job) if self.tagger else (None, job)

    def train(self, job: Job) -> Pipeline:
        tagger, job = self.with_predicted_tags(job)
        parser = train_parser(self.kind, self.settings, job)
        return Pipeline(self.kind, parser, msgspec.to_builtins(self.settings), tagger=tagger)
