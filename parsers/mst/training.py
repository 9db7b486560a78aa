"""Trains the graph parser: first its pruner, then the arc scores and the labeller side by side."""

from dataclasses import replace
from typing import Literal

import numpy as np

from arcwise.features import scopes
from arcwise.features.lexicon import Lexicon
from arcwise.features.linear import Linear
from arcwise.labels import LabelModel
from arcwise.learning.epochs import Epoch, Job, draw_epochs, has_single_root, train_epochs
from arcwise.learning.settings import (
    ClassifierSettings,
    Count,
    LinearSettings,
    ParserSettings,
    Positive,
    spell_out_features,
)
from arcwise.mst.parser import MstParser


class PrunerSettings(LinearSettings, frozen=True):
    epochs: Count
    rate: Positive
    most_heads: Count
    threshold: Positive
    training_threshold: Positive


class Settings(ParserSettings, frozen=True):
    decoder: Literal["chu-liu-edmonds", "eisner"]
    largest_step: Positive
    minibatch: Count
    pruner: PrunerSettings
    arcs: LinearSettings
    labels: ClassifierSettings


def complete(settings: Settings) -> Settings:
    return spell_out_features(settings, {"pruner": scopes.ARC, "arcs": scopes.ARC, "labels": scopes.TREE_LABEL})


def train(settings: Settings, job: Job) -> MstParser:
    trees, lexicon = job.trees, Lexicon.collect(job.trees.batch)
    parser = MstParser(
        lexicon,
        Linear.untrained(settings.pruner, scopes.ARC, lexicon, 1, len(trees.heads)),
        Linear.untrained(settings.arcs, scopes.ARC, lexicon, 1, len(trees.heads)),
        LabelModel.untrained(settings.labels, scopes.TREE_LABEL, lexicon, trees),
        settings.pruner.most_heads,
        settings.pruner.threshold,
        settings.decoder,
        has_single_root(settings, job),
    )
    parser = _train_pruner(parser, settings, job)
    rivals = np.zeros_like(trees.heads)

    def learn(epoch: Epoch) -> None:
        run = replace(parser, threshold=settings.pruner.training_threshold).run(epoch.words)
        for start in range(0, len(epoch.order), settings.minibatch):
            sentences = epoch.order[start : start + settings.minibatch]
            run.find_rivals(trees.heads, sentences, epoch.seed, rivals)
            run.update(trees.heads, sentences, epoch.seed, rivals, settings.largest_step)
        parser.labels.kernel.label_trees(epoch.words, trees.heads, epoch.order, trees.labels, epoch.seed)

    def averaged() -> MstParser:
        return replace(parser, arcs=parser.arcs.averaged(), labels=parser.labels.averaged())

    return train_epochs(settings, lexicon, job, learn, averaged)


def _train_pruner(parser: MstParser, settings: Settings, job: Job) -> MstParser:
    job.progress.start("training the pruner", settings.pruner.epochs, "epochs")
    for epoch in draw_epochs(settings.pruner.epochs, settings, parser.lexicon, job):
        parser.prune(epoch.words).learn(job.trees.heads, epoch.order, rate=settings.pruner.rate, seed=epoch.seed)
        job.progress.advance(1)
    parser = replace(parser, pruner=parser.pruner.averaged())
    if job.dev:
        recall, n_heads = parser.prune(parser.lexicon.extract(job.dev.batch)).measure(job.dev.heads)
        job.progress.note(f"the pruner keeps {n_heads:.1f} heads a word, and {recall:.2%} of the dev data's arcs")
    return parser
