"""Everything that training needs besides the settings."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from arcwise.features import Layout, Lexicon
from arcwise.learning.checkpoints import Checkpoint
from arcwise.pipeline import Doc, Stage
from arcwise.pipeline.doc import concatenate
from arcwise.progress import SILENT, Progress
from arcwise.syntax.parser import Parser
from arcwise.system.storage import Component
from arcwise.system.threads import Workers
from arcwise.treebank import DEFAULT_OPTIONS, ReadOptions, Trees

SINGLE_ROOT_SHARE = 0.99


class Stream(NamedTuple):
    """Model-labelled text that a network takes one part of in each epoch, so that it need not fit the memory."""

    sample: Doc
    n_sentences: int
    n_words: int
    n_parts: int
    part: Callable[[int], tuple[Doc, NDArray[np.float64]]]  # with weights; any `n_parts` numbers from 0 make a pass


@dataclass(frozen=True)
class Job:
    train: Doc  # as earlier stages leave it, and with the gold trees as its parse
    dev: Doc | None = None
    seed: int = 1
    threads: int = 1
    progress: Progress = SILENT
    weights: NDArray[np.float64] | None = None  # how often each sentence comes up in an epoch, on average
    prior: Stage | None = None  # whose weights to start from
    checkpoint: Checkpoint | None = None
    scope: str = ""  # tells this stage's phases from the others' in the checkpoint
    cluster: Workers | None = None
    stream: Stream | None = None
    reading: ReadOptions = DEFAULT_OPTIONS  # for any further files
    dev_scores: dict[str, float] = field(default_factory=dict)  # each phase adds those of its best epoch

    @property
    def trees(self) -> Trees:
        return self.train.trees

    def within(self, name: str) -> Self:
        return replace(self, scope=f"{self.scope}{name}: ")

    def recall(self, phase: str) -> Component | None:
        return self.checkpoint.state(self.scope + phase) if self.checkpoint else None

    def select(self, sentences: NDArray[np.intp]) -> Self:
        weights = None if self.weights is None else self.weights[sentences]
        return replace(self, train=self.train.select(sentences), weights=weights)

    def extended(self, added: Doc, weights: NDArray[np.float64]) -> Self:
        own = np.ones(self.train.batch.n_sentences) if self.weights is None else self.weights
        tagged = Doc(Doc(self.train.batch, self.train.tags).written().batch, parse=self.train.parse)
        return replace(self, train=concatenate([tagged, added]), weights=np.concatenate([own, weights]))

    def new_layout(self, *, is_mirrored: bool = False) -> Layout:
        lexicon = Lexicon.collect(self.train, is_mirrored=is_mirrored)
        return Layout(self.prior.layout.lexicon.merged(lexicon) if isinstance(self.prior, Parser) else lexicon)


def has_single_root(setting: Literal["auto"] | bool, job: Job) -> bool:
    """Resolves `single_root`, and reports the sentences that disagree."""
    batch = job.trees.batch
    exceptions = np.flatnonzero(np.add.reduceat(job.trees.heads == 0, batch.starts[:-1], dtype=np.int32) > 1)
    is_usual = batch.n_sentences - len(exceptions) >= SINGLE_ROOT_SHARE * batch.n_sentences
    is_usual = job.prior.single_root if isinstance(job.prior, Parser) else is_usual
    single_root = is_usual if setting == "auto" else setting
    if len(exceptions):
        result = "every parse will have one" if single_root else "so may the parses"
        first = batch.error("several roots", int(exceptions[0]))
        job.progress.note(
            f"{len(exceptions):,} of {batch.n_sentences:,} training sentences have several roots "
            f"(the first: {first.file}, line {first.line}); {result}"
        )
    return single_root
