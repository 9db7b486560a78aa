"""Learns the Dependency Model with Valence (Klein and Manning 2004) by inside-outside EM."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from arcwise._core.decode.valence import expect
from arcwise.evaluation.annotation import Flags
from arcwise.induction.dmv_parser import TABLES, DmvParser, Table, Tables, distance_scores, load
from arcwise.induction.sequences import Sequences, TagColumn, TagSet, em_figures, training_sequences
from arcwise.learning import Job
from arcwise.learning.epochs import Figures, Trainer, run_epochs
from arcwise.system import settings as common
from arcwise.system.storage import Component

LEAF_PENALTY = 30.0  # finite, so that a sentence of function words alone still has a tree
SMALLEST = 1e-100  # stands in for a probability of 0, for the same reason

type Amount = Annotated[float, Meta(ge=0, le=1000)]


class Settings(common.Settings, frozen=True):
    tags: TagColumn
    max_length: Annotated[int, Meta(ge=2, le=100)]
    iterations: common.Count
    initialiser: Literal["harmonic", "uniform"]
    extended_valence: bool
    smoothing: Amount
    length_bias: Amount
    leaves: list[str]


def complete(settings: Settings) -> Settings:
    return settings


def train(settings: Settings, job: Job) -> DmvParser:
    """Learns from the tags; HEAD and DEPREL are never read."""
    tag_set = TagSet.collect(job.train.batch, settings.tags)
    sequences = training_sequences(job.train.batch, tag_set, settings.max_length, job.progress)
    if settings.leaves and not find_leaves(tag_set, settings.leaves).any():
        job.progress.note("none of the tags in `leaves` occurs; name this tag set's function words there")
    return run_epochs("dmv", settings.iterations, Em(tag_set, sequences, settings), job)[0]


def find_leaves(tag_set: TagSet, leaves: list[str]) -> Flags:
    """For each tag number. An XPOS is also a leaf if its usual UPOS is."""
    usual = tag_set.layout.lexicon.usual_upos if tag_set.column == "xpos" else {}
    return np.array([*(name in leaves or usual.get(name) in leaves for name in tag_set.names), False])


class Em(Trainer[DmvParser]):
    """Its objective is the log-likelihood, with each tree weighted by the fixed biases, plus the smoothing's prior."""

    def __init__(self, tag_set: TagSet, sequences: Sequences, settings: Settings) -> None:
        self.tag_set, self.sequences, self.settings = tag_set, sequences, settings
        n_tags, self.distance = tag_set.size, distance_scores(settings.length_bias)
        self.bias = np.zeros((n_tags, 2, 2, n_tags))
        self.bias[find_leaves(tag_set, settings.leaves)] = -LEAF_PENALTY
        # The harmonic start weights each tree by the product of 1 / length over its arcs.
        is_harmonic = settings.initialiser == "harmonic"
        self.scores, self.log_prior = (np.zeros(n_tags), np.zeros((n_tags, 2, 2)), self.bias), 0.0
        self.step(-np.log(np.arange(len(self.distance)).clip(1)) if is_harmonic else self.distance)

    def step(self, distance: Table) -> float:
        """The objective before it."""
        likelihood, counts = expect(self.sequences.tags, self.sequences.starts, self.scores, distance)
        objective = likelihood + self.log_prior
        (root, stop, attach), self.log_prior = maximise(counts, self.settings)
        self.scores = root, stop, attach + self.bias
        return objective

    def learn(self, epoch: int) -> Figures:
        return em_figures(epoch, self.settings.iterations, self.step(self.distance), self.sequences)

    def snapshot(self) -> DmvParser:
        return DmvParser(self.tag_set, self.scores, self.settings.length_bias)

    def load(self, component: Component) -> DmvParser:
        return load(component)

    def state(self) -> Component:
        return Component("em", {"log prior": self.log_prior}, dict(zip(TABLES, self.scores, strict=True)))

    def restore(self, state: Component) -> None:
        root, stop, attach = (state.arrays[name] for name in TABLES)
        self.scores, self.log_prior = (root, stop, attach), state.meta["log prior"]


def maximise(counts: Tables, settings: Settings) -> tuple[Tables, float]:
    """The most probable log probabilities, and their log prior up to a constant."""
    n_root, n_stop, n_attach = counts
    root = _log_shares(n_root + settings.smoothing)
    decision = _log_shares(np.stack([n_stop, n_attach.sum(axis=-1)], axis=-1) + settings.smoothing)
    n_chosen = n_attach if settings.extended_valence else n_attach.sum(axis=2, keepdims=True)
    choice = _log_shares(n_chosen + settings.smoothing)
    log_prior = settings.smoothing * float(root.sum() + decision.sum() + choice.sum())
    return (root, decision[..., 0].copy(), decision[..., 1:] + choice), log_prior


def _log_shares(counts: Table) -> Table:
    counts = counts + SMALLEST
    shares: Table = np.log(counts / counts.sum(axis=-1, keepdims=True))
    return shares
