"""Trains a graph parser's scorers together with their encoder (Dozat and Manning 2017)."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from arcwise.learning import Job, Lessons, has_single_root, train_parser
from arcwise.mst.calibration import Calibration
from arcwise.mst.confidence import Calibrator
from arcwise.mst.search import Search
from arcwise.neural.descent import Descent
from arcwise.neural.graph_parser import PROJECTIONS, NeuralGraphParser, load
from arcwise.neural.minibatch import Loss, Minibatch
from arcwise.neural.network import Encoder, assign, rectified, to_array
from arcwise.neural.preparation import prior_network
from arcwise.neural.runtime import Runtime
from arcwise.neural.settings import GraphScorerSettings, GraphSettings
from arcwise.neural.tag_layers import TaggingNetwork
from arcwise.syntax.label_set import LabelSet
from arcwise.treebank import Strings, recoded

REACH = 20  # heads further away share one distance bias
DISTANCE_GAIN = 5.0  # makes those few biases learn fast
UNKNOWN = -1  # a head or label that the treebank leaves open
IMPOSSIBLE = -1e4


class Biaffine(nn.Module):
    def __init__(self, settings: GraphScorerSettings, n_labels: int) -> None:
        super().__init__()
        self.settings = settings
        self.by_distance = nn.Parameter(torch.zeros(2 * REACH + 1))
        self.labels = nn.Linear(2 * settings.labels, n_labels)

    def projections(self, width: int) -> dict[str, nn.Sequential]:
        size, dropout = self.settings.arcs, self.settings.dropout
        nn.init.zeros_((bilinear := nn.Linear(size, size)).weight)
        heads, deps = rectified(width, size, dropout), [*rectified(width, size, dropout), bilinear]
        labels: list[list[nn.Module]] = [[nn.Linear(width, 2 * self.settings.labels)] for _ in range(2)]
        return {name: nn.Sequential(*own) for name, own in zip(PROJECTIONS, (heads, deps, *labels), strict=True)}

    def loss(
        self,
        gold_heads: NDArray[np.int32],
        gold_labels: NDArray[np.int32],
        vectors: Mapping[str, Tensor],
        batch: Minibatch,
    ) -> Tensor:
        heads = batch.padded(gold_heads, UNKNOWN).clamp(min=UNKNOWN)
        places = torch.arange(heads.shape[1] + 1, device=heads.device)
        distances = (places - places[1:, None]) * (places > 0)
        scores = vectors["arc_deps"][:, 2:] @ vectors["arc_heads"][:, 1:].mT
        scores = scores + DISTANCE_GAIN * self.by_distance[distances.clamp(-REACH, REACH) + REACH]
        is_possible = (places <= batch.tensor(batch.lengths)[:, None, None]) & (places != places[1:, None])
        chances = scores.masked_fill(~is_possible, IMPOSSIBLE).log_softmax(dim=2)
        known_heads, smoothing = heads.clamp(min=0)[..., None], self.settings.smoothing
        gains = (1 - smoothing) * chances.gather(2, known_heads)[..., 0]
        gains = gains + smoothing * (chances * is_possible).sum(dim=2) / is_possible.sum(dim=2)

        own = batch.chosen(batch.is_word & (gold_labels[batch.indices] >= 0))
        head_term, head_factor = batch.take(vectors["label_heads"], own.firsts + gold_heads[own.words] + 1).chunk(2, 1)
        dep_term, dep_factor = batch.take(vectors["label_deps"], own.tokens).chunk(2, 1)
        hidden = torch.cat([(head_term + dep_term).relu(), head_factor * dep_factor], dim=1)
        scores = self.labels(batch.dropout(hidden, self.settings.dropout))
        labels = batch.tensor(np.where(own.is_own, gold_labels[own.words], UNKNOWN))
        naming = functional.cross_entropy(
            scores, labels, ignore_index=UNKNOWN, reduction="sum", label_smoothing=smoothing
        )
        return naming - (gains * (heads != UNKNOWN)).sum()

    def export(self) -> dict[str, Tensor]:
        weights, bias = self.labels.weight.T, self.labels.bias
        return {"by_distance": DISTANCE_GAIN * self.by_distance, "label_weights": weights, "label_bias": bias}

    def restore(self, arrays: Mapping[str, NDArray[np.float32]]) -> None:
        assign(self.by_distance, arrays["by_distance"] / DISTANCE_GAIN)
        assign(self.labels.weight, arrays["label_weights"].T)
        assign(self.labels.bias, arrays["label_bias"])


def train_biaffine(
    encoder: Encoder, dropout: float, settings: GraphSettings, lessons: Lessons, known: Job, device: torch.device
) -> NeuralGraphParser:
    """The labels and tags are those of `known`."""
    job, layout, labels = lessons.job, lessons.layout, LabelSet.collect(known.trees)
    prior = job.prior if isinstance(job.prior, NeuralGraphParser) else None
    labels = prior.labels.merged(labels) if prior else labels
    scorer = Biaffine(settings.scorer, len(labels.names))
    if prior:
        scorer.restore(prior.arrays)
    projections = scorer.projections(encoder.width)
    network = TaggingNetwork(encoder, projections, dropout, settings, known.train, prior_network(job))
    search = Search(settings.decoder, 1, has_single_root(settings.single_root, job))
    calibrator = Calibrator(job, settings.n_epochs if settings.calibrate else 0, load)

    def loss_on(own: Job) -> Loss:
        trees = own.trees
        codes = recoded(Strings(trees.labels, trees.label_names), labels.names)
        return partial(scorer.loss, trees.heads, np.where(trees.heads < 0, UNKNOWN, codes))

    def export() -> NeuralGraphParser:
        return NeuralGraphParser(
            layout,
            Runtime(network.export(), layout, PROJECTIONS),
            {name: to_array(weights) for name, weights in scorer.export().items()},
            labels,
            search,
            Calibration(1),
            Calibration(1),
            settings.scorer.most_heads,
            settings.scorer.threshold,
        )

    lesson = (lambda epoch: epoch.order) if job.stream else partial(calibrator.lesson, averaged=export)
    trainer = Descent(network, scorer, settings, lessons, device, loss_on, export, load, lesson)
    return calibrator.calibrated(train_parser(settings.n_epochs, trainer, job))
