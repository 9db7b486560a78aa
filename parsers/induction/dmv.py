"""Learns the Dependency Model with Valence (Klein and Manning 2004) by inside-outside EM."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta

from arcwise._core.valence import expect
from arcwise.config import resolve
from arcwise.evaluation.annotation import Flags
from arcwise.induction.dmv_parser import DmvParser, Table, Tables, distance_scores
from arcwise.induction.em import run_em
from arcwise.induction.sequences import Sequences, TagColumn, TagSet, read_tagged, training_sequences
from arcwise.learning.settings import Count, Settings
from arcwise.model import Model
from arcwise.pipeline import Pipeline
from arcwise.progress import SILENT, Progress
from arcwise.registry import Overrides
from arcwise.treebank import ReadOptions
from arcwise.treebank.reader import Sources

LEAF_PENALTY = 30.0  # finite, so that a sentence of function words alone still has a tree
SMALLEST = 1e-100  # stands in for a probability of 0, for the same reason

Amount = Annotated[float, Meta(ge=0, le=1000)]


class DmvSettings(Settings, frozen=True):
    tags: TagColumn
    max_length: Annotated[int, Meta(ge=2, le=100)]
    iterations: Count
    initialiser: Literal["harmonic", "uniform"]
    extended_valence: bool
    smoothing: Amount
    length_bias: Amount
    leaves: list[str]


def resolve_settings(config: str | Path | None = None, overrides: Overrides = ()) -> DmvSettings:
    return resolve("dmv", DmvSettings, config, overrides)


def train(
    train: Sources,
    *,
    config: str | Path | None = None,
    settings: Overrides = (),
    encoding: str = "utf-8",
    skip_invalid: bool = False,
    progress: Progress = SILENT,
) -> Model:
    """Learns a parser from the tags of `train`; HEAD and DEPREL are never read."""
    chosen = resolve_settings(config, settings)
    batch = read_tagged(train, ReadOptions(encoding, skip_invalid), progress)
    tag_set = TagSet.collect(batch, chosen.tags)
    sequences = training_sequences(batch, tag_set, chosen.max_length, progress)
    is_leaf = find_leaves(tag_set, chosen.leaves)
    if chosen.leaves and not is_leaf.any():
        progress.note("none of the tags in `leaves` occurs; name this tag set's function words there")
    scores = run_em("dmv", em_steps(sequences, is_leaf, chosen), chosen.iterations, len(sequences.tags), progress)
    pipeline = Pipeline("dmv", DmvParser(tag_set, scores, chosen.length_bias), msgspec.to_builtins(chosen))
    return Model(pipeline, {"sentences": len(sequences.starts) - 1, "words": len(sequences.tags)})


def find_leaves(tag_set: TagSet, leaves: list[str]) -> Flags:
    """For each tag number. An XPOS is also a leaf if its usual UPOS is."""
    usual = tag_set.lexicon.usual_upos if tag_set.column == "xpos" else {}
    return np.array([*(name in leaves or usual.get(name) in leaves for name in tag_set.names), False])


def em_steps(sequences: Sequences, is_leaf: Flags, settings: DmvSettings) -> Iterator[tuple[float, Tables]]:
    """Each iteration's objective before it, and scores after it.

    The objective is the log-likelihood, with each tree weighted by the fixed biases, plus the smoothing's log prior.
    """
    tags, starts, _ = sequences
    n_tags, distance = len(is_leaf), distance_scores(settings.length_bias)
    bias = np.zeros((n_tags, 2, 2, n_tags))
    bias[is_leaf] = -LEAF_PENALTY
    # The harmonic start weights each tree by the product of 1 / length over its arcs.
    start = -np.log(np.arange(len(distance)).clip(1)) if settings.initialiser == "harmonic" else distance
    _, counts = expect(tags, starts, (np.zeros(n_tags), np.zeros((n_tags, 2, 2)), bias), start)
    (root, stop, attach), log_prior = maximise(counts, settings)
    while True:
        likelihood, counts = expect(tags, starts, (root, stop, attach + bias), distance)
        objective = likelihood + log_prior
        (root, stop, attach), log_prior = maximise(counts, settings)
        yield objective, (root, stop, attach + bias)


def maximise(counts: Tables, settings: DmvSettings) -> tuple[Tables, float]:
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
