"""How to train a model, apart from the data."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np

from arcwise.errors import UsageError
from arcwise.learning import Job
from arcwise.learning.folds import cross_predict
from arcwise.learning.shortcuts import without_shortcuts
from arcwise.models.model import Model, load_parser
from arcwise.models.registry import KINDS, PARSERS
from arcwise.pipeline import AFRESH, Doc, Stage, Step, run
from arcwise.system import config, storage
from arcwise.system.config import Config, Layer, Overrides, suggest
from arcwise.system.files import FilePath
from arcwise.training.punctuation import vary_punctuation
from arcwise.treebank import Field, Strings

EARLIER_STAGES = ("tokenizer", "tagger")  # each has the name of its kind
PIPELINE = "pipeline"  # a parser with all of them
NAMED = (*PARSERS, PIPELINE)


class Plan(NamedTuple):
    """A `Step` before training."""

    name: str
    kind: str
    settings: Any

    @classmethod
    def of(cls, name: str, command: str, layers: Sequence[Layer], section: str = "") -> Self:
        family = config.family(layers[0].values)
        for kind, entry in KINDS.items():
            if (entry.command, entry.preset) == (command, family):
                training = entry.training
                return cls(name, kind, training.complete(config.convert(command, training.Settings, layers, section)))
        raise UsageError(f"{layers[-1].origin} has {family} settings, which {command} does not take")

    @property
    def tags(self) -> bool:
        """Does it learn to?"""
        return self.kind == "tagger" or getattr(self.settings, "tagging", False)

    def learn(self, job: Job) -> Stage:
        stage: Stage = KINDS[self.kind].training.train(self.settings, job)
        return stage

    def train(self, job: Job, prior: Model | None = None) -> Step:
        old = prior.step(self.name) if prior else None
        stage = self.learn(replace(job, prior=old.stage if old else None).within(self.name))
        return Step(self.name, self.kind, msgspec.to_builtins(self.settings), stage)


@dataclass(frozen=True)
class Recipe:
    earlier: tuple[Plan, ...]
    last: Plan
    saved: Model | None = None  # the model that the settings come from, if any

    @classmethod
    def of(cls, command: str, preset: Config = None, overrides: Overrides = (), **wanted: bool | str | Path) -> Self:
        """`wanted` asks for earlier stages by name: true, or a preset or YAML file.

        A network is its own tagger, unless the linear one is named or has settings.
        """
        if command == PIPELINE:
            command, preset, overrides = _choose_parser(preset, overrides)
            wanted = {name: wanted.get(name) or True for name in EARLIER_STAGES}
        if command not in (kind.command for kind in KINDS.values()):
            raise UsageError(f"there is no parser '{command}'; {suggest(command, NAMED)}")
        name = next((name for name in EARLIER_STAGES if KINDS[name].command == command), "parser")
        layers = [
            Layer(origin, _unwrapped(values, name)) for origin, values in config.gather(command, preset, overrides)
        ]
        earlier: list[Plan] = []
        is_neural = config.family(layers[0].values) != config.DEFAULT_PRESET
        for stage in EARLIER_STAGES * (command in PARSERS):
            base = wanted.get(stage) or bool(earlier)  # a tokenizer's words need tags
            layers, own = config.split([*layers[:1], Layer("", {stage: True} if base else {}), *layers[1:]], stage)
            if stage == "tagger" and is_neural and own and isinstance(base, bool) and not any(v for _, v in own):
                layers.append(Layer("--tagger", {"tagging": True}))  # the network's own heads
            elif own is not None:
                first = config.gather(KINDS[stage].command, None if isinstance(base, bool) else base)
                earlier.append(Plan.of(stage, KINDS[stage].command, [*first, *own], stage))
        return cls(tuple(earlier), Plan.of(name, command, layers))

    @classmethod
    def named(cls, name: FilePath, overrides: Overrides = (), **wanted: bool | str | Path) -> Self:
        """`malt`, `mst` or `pipeline`, each with `:PRESET` or `:FILE.yaml`, or the path of a model."""
        command, _, preset = os.fspath(name).partition(":")
        if isinstance(name, str) and command in NAMED:
            return cls.of(command, preset or None, overrides, **wanted)
        if not os.path.exists(name):
            raise UsageError(f"'{name}' is neither a parser nor a model file; {suggest(command, NAMED)}")
        if os.fspath(name).lower().endswith((".yaml", ".yml")) and not storage.is_model(name):
            raise UsageError(f"say which parser {name} is for: malt:{name} or mst:{name}")
        return cls.stored_in(load_parser(name), overrides, **wanted)

    @classmethod
    def stored_in(cls, model: Model, overrides: Overrides = (), **wanted: bool | str | Path) -> Self:
        return replace(cls.of(KINDS[model.steps[-1].kind].command, model.settings, overrides, **wanted), saved=model)

    @property
    def plans(self) -> tuple[Plan, ...]:
        return *self.earlier, self.last

    @property
    def settings(self) -> dict[str, Any]:
        """As `Model.settings` will have them."""
        settings: dict[str, Any] = msgspec.to_builtins(self.last.settings)
        return settings | {plan.name: msgspec.to_builtins(plan.settings) for plan in self.earlier}

    def without_confidence(self) -> Self:
        """For a parser whose trees alone are wanted, which then learns from all its data throughout."""
        if "calibrate" not in self.settings:
            return self
        return replace(
            self, last=self.last._replace(settings=msgspec.structs.replace(self.last.settings, calibrate=False))
        )

    def train(self, job: Job, prior: Model | None = None) -> list[Step]:
        steps, job = prepare(self.earlier, job, prior)
        return [*steps, self.last.train(job, prior)]


def prepare(plans: Iterable[Plan], job: Job, prior: Model | None = None) -> tuple[list[Step], Job]:
    """Trains the stages before a parser, and gives the job with the tags that they would give to unseen text."""
    steps: list[Step] = []
    pending: list[Callable[[], Step]] = []

    def train_pending() -> None:
        while pending:
            steps.append(pending.pop(0)())

    for plan in plans:
        pending.append(partial(plan.train, job, prior))
        if plan.kind == "tokenizer":  # later stages learn from the treebank's own words
            job = vary_punctuation(job) if plan.settings.variation else job
            continue
        old = prior.step(plan.name) if prior else None
        folds = replace(job, prior=old.stage if old else None, cluster=None).within(plan.name)
        learn = plan._replace(settings=without_shortcuts(plan.settings)).learn  # a fold tags too little to repay them
        train = cross_predict(folds, learn, plan.settings.folds, f"folds of the {plan.name}", train_pending)
        job = replace(job, train=_with_every_tag(train), dev=job.dev and run([steps[-1].stage], job.dev, AFRESH))
    train_pending()
    return steps, job


def _with_every_tag(doc: Doc) -> Doc:
    """One word keeps each tag that no fold has chosen, or a parser would refuse that tag from its own tagger."""
    tags = dict(doc.tags)
    for field in tags.keys() & {Field.UPOS, Field.XPOS}:
        (codes, names), (gold, gold_names) = doc.strings(field), doc.batch.strings(field)
        codes, names, counts = codes.copy(), list(names), np.bincount(codes).tolist()
        for code, name in enumerate(gold_names):
            if name not in (*names, "_"):
                word = max(np.flatnonzero(gold == code).tolist(), key=lambda word: counts[codes[word]] > 1)
                counts[codes[word]] -= 1
                codes[word] = len(names)
                names, counts = [*names, name], [*counts, 1]
        tags[field] = Strings(codes, names)
    return replace(doc, tags=tags)


def earlier_of(recipes: Sequence[Recipe]) -> tuple[Plan, ...]:
    """The stages that several parsers share: of each kind, the first that any of them has."""
    plans = {plan.name: plan for recipe in reversed(recipes) for plan in recipe.earlier}
    return tuple(plans[name] for name in EARLIER_STAGES if name in plans)


def parser_of(layers: Sequence[Layer]) -> str:
    """Of a pipeline. Its key `parser` names one, as `malt:fast` does, or else holds that one's settings."""
    origin, name = [(origin, own) for origin, values in layers if isinstance(own := values.get("parser"), str)][-1]
    if name.partition(":")[0] not in PARSERS:
        raise UsageError(f"{origin}: there is no parser '{name}'; {suggest(name, PARSERS)}")
    return name


def _choose_parser(preset: Config, overrides: Overrides) -> tuple[str, str | None, list[Layer]]:
    """A pipeline as the arguments for its parser."""
    layers = config.gather(PIPELINE, preset, overrides)
    command, _, own_preset = parser_of(layers).partition(":")
    rest = [
        Layer(origin, {key: own for key, own in values.items() if key != "parser" or not isinstance(own, str)})
        for origin, values in layers
    ]
    return command, own_preset or None, rest


def _unwrapped(values: dict[str, Any], name: str) -> dict[str, Any]:
    """The last stage's settings may stand under its name too."""
    if not isinstance(values.get(name), dict):
        return values
    return {**{key: value for key, value in values.items() if key != name}, **values[name]}
