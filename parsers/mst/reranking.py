"""The base models of a reranker: one for parsing, and one for each fold of the training data."""

from dataclasses import replace

import numpy as np

from arcwise.features import Linear, scopes
from arcwise.learning import Epoch, Lessons, run_epochs, single_trainer
from arcwise.learning.folds import Fold, split_folds
from arcwise.mst.mira import PartTrainer
from arcwise.mst.parser import MstParser
from arcwise.mst.settings import Settings
from arcwise.pipeline import Request

N_FOLDS = 5


def train_bases(
    parser: MstParser, settings: Settings, lessons: Lessons, trainer: PartTrainer
) -> tuple[Linear, list[tuple[Fold, Linear]]]:
    """The reranker learns from lists whose base model never saw the sentence, as those of new text will be."""
    search = replace(parser.search, decoder="eisner" if parser.search.lists_are_projective else "chu-liu-edmonds")
    job, folds = lessons.job, split_folds(lessons.job.train.batch, N_FOLDS)

    def train_without(fold: Fold, number: int) -> Linear:
        arcs = Linear.untrained(settings.arcs, scopes.ARC, parser.layout, 1, len(job.trees.heads))

        def learn(epoch: Epoch) -> None:
            trainer.learn(
                replace(parser, parts={"arcs": arcs}, search=search), epoch, epoch.order[~np.isin(epoch.order, fold)]
            )

        task = f"base model {number} of {len(folds) + 1}"
        return run_epochs(task, settings.epochs, single_trainer(lessons, arcs, learn), job)[0]

    whole = train_without(folds[0][:0], 1)
    if job.dev:
        base = replace(parser, parts={"arcs": whole}, search=search, labels=parser.labels.averaged())
        lists = base.parse(parser.layout.extract(job.dev), Request(k_best=search.iterations))
        assert lists.ranking is not None
        starts = job.dev.batch.starts
        sizes = np.diff(starts)[lists.ranking.sentences]
        right = np.add.reduceat(
            lists.heads == job.dev.trees.heads[lists.words(starts)], sizes.cumsum() - sizes, dtype=int
        )
        firsts = np.flatnonzero(lists.ranking.ranks == 0)
        best, oracle = (
            100 * counts.sum() / starts[-1] for counts in (right[firsts], np.maximum.reduceat(right, firsts))
        )
        job.progress.note(
            f"UAS on the dev data: {best:.2f} for the base model, {oracle:.2f} for its {search.iterations}-best oracle"
        )
    return whole, [(fold, train_without(fold, number)) for number, fold in enumerate(folds, 2)]
