"""One epoch of MIRA over a graph parser's parts, shared among threads."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from arcwise._core.graph.mira import Mira, Queue
from arcwise.learning import Epoch, Job
from arcwise.learning.scores import find_punctuation
from arcwise.mst.parser import MstParser
from arcwise.mst.settings import Settings
from arcwise.system.helpers import Helpers


class PartTrainer:
    def __init__(self, settings: Settings, job: Job, helpers: Helpers) -> None:
        self.settings, self.helpers, self.n_workers = settings, helpers, min(job.threads, settings.minibatch)
        self.annotated = job.trees.heads
        is_counted = settings.punctuation_loss or ~find_punctuation(job.trees.batch)
        self.losses = ((self.annotated >= 0) & is_counted).astype(np.uint8)
        self.gold = np.zeros_like(self.annotated)  # the annotated trees, as the parser last completed them
        self.rivals = np.zeros((settings.k_best, len(self.annotated)), np.int32)

    def learn(self, parser: MstParser, epoch: Epoch, order: NDArray[np.int32]) -> None:
        """Changes those of the parser's parts that can learn."""
        settings, n_workers = self.settings, self.n_workers
        parser = replace(parser, threshold=settings.pruner.training_threshold, search=parser.search.for_training())
        shared = self.annotated, self.losses, self.gold, self.rivals, epoch.seed
        workers = [Mira(parser.run(epoch.words), *shared) for _ in range(n_workers)]
        lengths = np.diff(epoch.words.starts)
        for start in range(0, len(order), settings.minibatch):
            sentences = order[start : start + settings.minibatch]
            distinct = np.unique(sentences)  # a weighted sentence may come twice, and two threads must not share it
            queue = Queue(distinct[np.argsort(-lengths[distinct])])  # the longest first, so that threads end together
            list(self.helpers.start([partial(worker.find_rivals, queue) for worker in workers]))
            workers[0].update(sentences, settings.largest_step)
