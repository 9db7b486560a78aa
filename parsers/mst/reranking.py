"""The base models of a reranker: one for parsing, and one for each fold of the training data."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from arcwise.features import scopes
from arcwise.features.linear import Linear
from arcwise.learning.epochs import Job, draw_epochs
from arcwise.learning.folds import Fold, split_folds
from arcwise.mst.parser import MstParser
from arcwise.mst.weights import PartTrainer
from arcwise.parser import Request

if TYPE_CHECKING:
    from arcwise.mst.training import Settings

N_FOLDS = 5


def train_bases(
    parser: MstParser, settings: "Settings", job: Job, trainer: PartTrainer
) -> tuple[Linear, list[tuple[Fold, Linear]]]:
    """The reranker learns from lists whose base model never saw the sentence, as those of new text will be."""
    search = replace(parser.search, decoder="eisner" if parser.search.lists_are_projective else "chu-liu-edmonds")
    folds = split_folds(job.trees.batch, N_FOLDS)
    job.progress.start("training the base models", len(folds) + 1, "models")

    def train_without(fold: Fold) -> Linear:
        arcs = Linear.untrained(settings.arcs, scopes.ARC, parser.lexicon, 1, len(job.trees.heads))
        for epoch in draw_epochs(settings.epochs, settings, parser.lexicon, job):
            trainer.learn(
                replace(parser, parts={"arcs": arcs}, search=search), epoch, epoch.order[~np.isin(epoch.order, fold)]
            )
        job.progress.advance(1)
        return arcs.averaged()

    whole = train_without(folds[0][:0])
    if job.dev:
        base = replace(parser, parts={"arcs": whole}, search=search, labels=parser.labels.averaged())
        lists = base.parse(job.dev_words(parser.lexicon), Request(k_best=search.iterations))
        assert lists.ranking is not None
        starts = job.dev.batch.starts
        sizes = np.diff(starts)[lists.ranking.sentences]
        right = np.add.reduceat(lists.heads == job.dev.heads[lists.words(starts)], sizes.cumsum() - sizes, dtype=int)
        firsts = np.flatnonzero(lists.ranking.ranks == 0)
        best, oracle = (
            100 * counts.sum() / starts[-1] for counts in (right[firsts], np.maximum.reduceat(right, firsts))
        )
        job.progress.note(
            f"UAS on the dev data: {best:.2f} for the base model, {oracle:.2f} for its {search.iterations}-best oracle"
        )
    return whole, [(fold, train_without(fold)) for fold in folds]
