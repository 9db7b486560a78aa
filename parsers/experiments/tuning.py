"""Searches a parser's settings on dev data, as MaltOptimizer did (Ballesteros and Nivre 2012)."""

import math
import os
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from statistics import fmean, variance
from typing import Any, NamedTuple, Unpack

import msgspec

from arcwise.errors import UsageError
from arcwise.experiments.search_space import FEATURE_PARTS, Choice, Space, changes_of, space_of
from arcwise.learning import Job
from arcwise.learning.scores import attachment_scores
from arcwise.learning.shortcuts import without_shortcuts
from arcwise.pipeline import AFRESH, run
from arcwise.progress import Progress
from arcwise.system import config
from arcwise.system.files import FilePath
from arcwise.system.threads import Threads
from arcwise.training.data import TrainOptions, start_job
from arcwise.training.recipes import PIPELINE, Plan, Recipe, prepare
from arcwise.treebank import Sources

N_SEEDS = 3  # for the parser as it is, and again for the search's best choice
NOISES = 2.0  # standard errors that a gain must exceed


class Run(NamedTuple):
    las: float
    seconds: float


@dataclass(frozen=True)
class Tuning:
    changes: dict[str, Any]  # by dotted key, as `settings` takes them; none if the parser is best left as it is
    n_trials: int
    default: Sequence[float]  # dev LAS for each seed
    tuned: Sequence[float]  # of the search's best choice, with seeds that the search did not use

    @property
    def gain(self) -> float:
        return fmean(self.tuned) - fmean(self.default)

    @property
    def noise(self) -> float:
        return NOISES * math.sqrt((variance(self.tuned) + variance(self.default)) / N_SEEDS)

    @property
    def summary(self) -> str:
        if not self.n_trials:
            return "the time allowed no trial, so nothing is changed; give more --minutes"
        if not self.tuned:
            return f"none of {self.n_trials} trials beat dev LAS {fmean(self.default):.2f}, so nothing is changed"
        scores = f"dev LAS {fmean(self.default):.2f} as it was, {fmean(self.tuned):.2f} after {self.n_trials} trials"
        verdict = "exceeds the seeds' noise" if self.changes else "is within the seeds' noise, so nothing is changed"
        return f"{scores}; {self.gain:+.2f} {verdict.replace('noise', f'noise of {self.noise:.2f}')}"


class _OutOfTime(Exception):
    pass


@dataclass(frozen=True)
class _Deadline(Progress):
    """Ends a training between its epochs. The clock is the wall's, which a cluster's machines share."""

    time: float

    def advance(self, amount: int) -> None:
        if time.time() > self.time:
            raise _OutOfTime


def tune(
    train: Sources,
    parser: FilePath = "malt",
    *,
    minutes: float = 5,
    settings: config.Overrides = (),
    tagger: bool | str = False,
    **options: Unpack[TrainOptions],
) -> Tuning:
    """`dev` is needed. What `settings` give stays fixed. After a tagger, the parser is tuned on predicted tags."""
    end = time.time() + 60 * minutes
    if not find_spec("optuna"):
        raise UsageError("tuning needs Optuna; in arcwise's folder, run: pip install '.[tune]'")
    if not 0 < minutes < math.inf:
        raise UsageError("--minutes takes a number above 0")
    layers = list(config.override_layers(settings))
    recipe = Recipe.named(parser, layers, tagger=tagger).without_confidence()
    if recipe.last.kind not in FEATURE_PARTS or (recipe.saved and recipe.saved.kind == "stack"):
        raise UsageError(f"only a linear parser trains fast enough to be tuned, and {parser} is none; try malt or mst")
    job = start_job(train, recipe.plans, options, {})
    if job.dev is None:
        raise UsageError("tuning needs data to score its trials on; give --dev")
    job = prepare([plan for plan in recipe.earlier if plan.kind != "tokenizer"], job)[1]
    kind, own = recipe.last.kind, msgspec.to_builtins(recipe.last.settings)
    fixed = {key.removeprefix("parser.") for layer in layers for key in config.flattened(layer.values)}
    space = {key: values for key, values in space_of(kind, own).items() if key not in fixed}
    if any(key.endswith(".features") for key in fixed):
        space = {key: values for key, values in space.items() if " " not in key and key != "system"}
    return _Search(job, kind, own, space, end).run()


@dataclass(frozen=True)
class _Search:
    job: Job
    kind: str
    settings: Mapping[str, Any]
    space: Space
    end: float

    def run(self) -> Tuning:
        seeds = range(self.job.seed + 1, self.job.seed + 1 + N_SEEDS)
        default = self._with_seeds({}, seeds, "the parser as it is", self.end)
        if not default:
            return Tuning({}, 0, [], [])
        trials = list(self._trials(fmean(own.seconds for own in default)))
        result = Tuning({}, len(trials), [own.las for own in default], [])
        best, las = max(((choice, own.las) for choice, own in trials), key=lambda pair: pair[1], default=({}, 0.0))
        if las <= fmean(result.default) or not (changes := self._changes(best)):
            return result
        # Time was kept for these runs. To end a little late is better than to lose the search.
        result = replace(result, tuned=[own.las for own in self._with_seeds(best, seeds, "the best choice", math.inf)])
        return replace(result, changes=changes) if result.gain > result.noise else result

    def _changes(self, choice: Choice) -> dict[str, Any]:
        return changes_of(choice, self.space, self.kind, self.settings)

    def _runs(self, tasks: Iterable[tuple[Choice, int, float]]) -> Iterator[Run | None]:
        """Each task has a seed, and the time by which it must end."""
        job = self.job

        def plan(choice: Choice) -> Plan:
            recipe = Recipe.of(self.kind, self.settings, self._changes(choice))
            return recipe.last._replace(settings=without_shortcuts(recipe.last.settings))

        work = partial(_train, Job(job.train, job.dev, weights=job.weights))
        return (job.cluster or Threads(job.threads)).map(work, ((plan(choice), *rest) for choice, *rest in tasks))

    def _with_seeds(self, choice: Choice, seeds: range, what: str, stop: float) -> list[Run]:
        """Nothing if the time runs out."""
        self.job.progress.start(f"measuring {what}", len(seeds), "runs")
        runs = []
        for own in self._runs((choice, seed, stop) for seed in seeds):
            runs += [own] if own else []
            self.job.progress.advance(1)
        return runs if len(runs) == len(seeds) else []

    def _trials(self, longest: float) -> Iterator[tuple[Choice, Run]]:
        """Until the time left is what the last runs need, if they are as long as the longest so far."""
        import optuna

        optuna.logging.set_verbosity(optuna.logging.WARNING)
        sampler = optuna.samplers.TPESampler(seed=self.job.seed, constant_liar=True)
        study, asked = optuna.create_study(direction="maximize", sampler=sampler), deque[optuna.Trial]()

        def tasks() -> Iterator[tuple[Choice, int, float]]:
            turns = math.ceil(N_SEEDS / self.job.threads)
            while time.time() < (stop := self.end - turns * longest):
                asked.append(trial := study.ask())
                yield {key: trial.suggest_categorical(key, own) for key, own in self.space.items()}, self.job.seed, stop

        self.job.progress.start("searching", None, "trials")
        for own in self._runs(tasks()):
            trial = asked.popleft()
            study.tell(
                trial, own and own.las, optuna.trial.TrialState.COMPLETE if own else optuna.trial.TrialState.FAIL
            )
            if own:
                longest = max(longest, own.seconds)
                self.job.progress.advance(1)
                yield trial.params, own


def _train(job: Job, task: tuple[Plan, int, float]) -> Run | None:
    plan, seed, stop = task
    assert job.dev
    start, deadline = time.time(), _Deadline(stop)
    try:
        deadline.advance(0)
        parser = plan.learn(replace(job, dev=None, seed=seed, progress=deadline))
    except _OutOfTime:
        return None
    return Run(attachment_scores(job.dev.trees, run([parser], job.dev, AFRESH).trees)["LAS"], time.time() - start)


def settings_file(
    tuning: Tuning, parser: FilePath, folder: FilePath, settings: config.Overrides = (), tagger: bool = False
) -> str:
    """YAML for `-c`, to be saved in `folder`. It extends the preset or file that was tuned, and spells out a model."""
    recipe, (command, _, base) = Recipe.named(parser), os.fspath(parser).partition(":")
    values = recipe.settings if recipe.saved else {"extends": base or config.DEFAULT_PRESET}
    if not recipe.saved and base and base not in (own.name for own in config.list_presets() if own.parser == command):
        values["extends"] = os.path.relpath(os.path.expanduser(base), folder)
    prefix = "parser." * (command == PIPELINE and not recipe.saved)
    changes = {prefix + key: value for key, value in tuning.changes.items()}
    layers = [config.Layer("", values), *config.override_layers(settings), *config.override_layers(changes)]
    merged = config.merged(layers)
    if tagger and not merged.get("tagger"):
        merged["tagger"] = True
    return f"# {tuning.summary}\n{config.to_yaml(merged)}"
