"""The one training loop: dev scores, the choice of the best epoch, logs and checkpoints."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from arcwise.features import Linear
from arcwise.learning.job import Job
from arcwise.learning.lessons import Epoch, Lessons
from arcwise.learning.scores import attachment_scores, tag_scores
from arcwise.pipeline import AFRESH, Stage, run
from arcwise.system.storage import Component

type Figures = dict[str, float]


class Storable(Protocol):
    def component(self) -> Component: ...


class Trainer[M: Storable](ABC):
    @abstractmethod
    def learn(self, epoch: int) -> Figures | None:
        """Epochs count from 1. May give figures to report."""

    @abstractmethod
    def snapshot(self) -> M:
        """What has been learned so far, ready for use."""

    @abstractmethod
    def load(self, component: Component) -> M:
        """A stored snapshot."""

    @abstractmethod
    def state(self) -> Component:
        """All that an epoch changes. The arrays need not be copies."""

    @abstractmethod
    def restore(self, state: Component) -> None: ...


@dataclass(frozen=True)
class LinearTrainer[M: Storable](Trainer[M]):
    learners: Sequence[Linear]
    learn_from: Callable[[int], None]  # an epoch's number
    averaged: Callable[[], M]
    loader: Callable[[Component], M]

    def learn(self, epoch: int) -> None:
        self.learn_from(epoch)

    def snapshot(self) -> M:
        return self.averaged()

    def load(self, component: Component) -> M:
        return self.loader(component)

    def state(self) -> Component:
        return Component("learners", parts={str(i): linear.learning_state() for i, linear in enumerate(self.learners)})

    def restore(self, state: Component) -> None:
        for linear, own in zip(self.learners, state.parts.values(), strict=True):
            linear.resume(own)


def single_trainer(lessons: Lessons, linear: Linear, learn_from: Callable[[Epoch], None]) -> Trainer[Linear]:
    return LinearTrainer([linear], lambda epoch: learn_from(lessons.draw(epoch)), linear.averaged, linear.restored)


def run_epochs[M: Storable](
    task: str,
    n_epochs: int,
    trainer: Trainer[M],
    job: Job,
    score: Callable[[M], tuple[float, Figures]] | None = None,
    finish: Callable[[M], M] | None = None,
) -> tuple[M, int, float]:
    """The snapshot after the last epoch or the one that scores best, that epoch's number, and its merit.

    `score` gives the merit and the figures to report. `task` also names this phase in the job's checkpoint.
    `finish` completes the chosen snapshot, which is then scored again.
    """
    best: M | None = None
    n_done, best_epoch, best_merit = 0, n_epochs, -math.inf
    best_figures: Figures = {}
    if saved := job.recall(task):
        n_done, best_epoch, best_merit, best_figures = saved.meta.values()
        best = trainer.load(saved.parts["best"]) if "best" in saved.parts else None
        if n_done < n_epochs:
            trainer.restore(saved.parts["state"])
    job.progress.start(task, n_epochs - n_done, "epochs")
    for epoch in range(n_done + 1, n_epochs + 1):
        if job.checkpoint:
            job.checkpoint.begin_epoch(job.scope + task)
        figures = trainer.learn(epoch) or {}
        if score:
            model = trainer.snapshot()
            merit, figures = score(model)
            if merit >= best_merit:
                best, best_epoch, best_merit, best_figures = model, epoch, merit, figures
        elif epoch == n_epochs:
            best = trainer.snapshot()
        job.progress.epoch(task, epoch, figures)
        job.progress.advance(1)
        if job.checkpoint:
            parts = ({"state": trainer.state()} if epoch < n_epochs else {}) | (
                {"best": best.component()} if best else {}
            )
            meta = {"epochs": epoch, "best epoch": best_epoch, "merit": best_merit, "figures": best_figures}
            job.checkpoint.keep(job.scope + task, Component("phase", meta, parts=parts))
    best = best or trainer.snapshot()
    if finish:
        best = finish(best)
        best_merit, best_figures = score(best) if score else (best_merit, best_figures)
    job.dev_scores.update(best_figures)
    return best, best_epoch, best_merit


def train_parser[S: Stage](n_epochs: int, trainer: Trainer[S], job: Job, finish: Callable[[S], S] | None = None) -> S:
    """The parser after the last epoch or, with dev data, after the one with the best LAS."""

    def score(parser: S) -> tuple[float, Figures]:
        assert job.dev
        doc = run([parser], job.dev, AFRESH)
        figures = tag_scores(doc.batch, {field: own for field, own in doc.tags.items() if field in parser.writes})
        figures |= attachment_scores(job.dev.trees, doc.trees)
        return figures["LAS"], figures

    parser, number, las = run_epochs("training", n_epochs, trainer, job, score if job.dev else None, finish)
    if job.dev:
        job.progress.note(f"keeping epoch {number}, whose LAS on the dev data is {las:.2f}")
    return parser
