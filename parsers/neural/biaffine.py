"""Trains a graph parser's scorers together with their encoder (Dozat and Manning 2017)."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from arcwise.learning import Lessons, has_single_root, train_parser
from arcwise.mst.calibration import Calibration
from arcwise.mst.confidence import Calibrator
from arcwise.mst.search import Search
from arcwise.neural.descent import Descent
from arcwise.neural.graph_parser import PROJECTIONS, NeuralGraphParser, load
from arcwise.neural.minibatch import Minibatch
from arcwise.neural.network import Encoder, Network, Projection, to_array
from arcwise.neural.runtime import Runtime
from arcwise.neural.settings import GraphScorerSettings, GraphSettings
from arcwise.syntax.label_set import LabelSet
from arcwise.treebank import Strings, Trees

REACH = 20  # heads further away share one distance bias
DISTANCE_GAIN = 5.0  # makes those few biases learn fast
UNKNOWN = -1  # a head, label or tag that the treebank leaves open
IMPOSSIBLE = -1e4


class Biaffine(nn.Module):
    def __init__(self, settings: GraphScorerSettings, n_labels: int) -> None:
        super().__init__()
        self.settings = settings
        self.by_distance = nn.Parameter(torch.zeros(2 * REACH + 1))
        self.labels = nn.Linear(2 * settings.labels, n_labels)

    def projections(self, width: int) -> dict[str, Projection]:
        size, dropout = self.settings.arcs, self.settings.dropout
        deps = Projection(width, size, second=size, dropout=dropout)
        assert deps.second is not None
        nn.init.zeros_(deps.second.weight)
        heads = Projection(width, size, rectified=True, dropout=dropout)
        labels = (Projection(width, 2 * self.settings.labels) for _ in range(2))
        return dict(zip(PROJECTIONS, (heads, deps, *labels), strict=True))

    def loss(self, vectors: Mapping[str, Tensor], batch: Minibatch, trees: Trees) -> Tensor:
        """Summed over the words."""
        heads = batch.padded(trees.heads, UNKNOWN).clamp(min=UNKNOWN)
        places = torch.arange(heads.shape[1] + 1, device=heads.device)
        distances = (places - places[1:, None]) * (places > 0)
        scores = vectors["arc_deps"][:, 2:] @ vectors["arc_heads"][:, 1:].mT
        scores = scores + DISTANCE_GAIN * self.by_distance[distances.clamp(-REACH, REACH) + REACH]
        is_possible = (places <= batch.tensor(batch.lengths)[:, None, None]) & (places != places[1:, None])
        chances = scores.masked_fill(~is_possible, IMPOSSIBLE).log_softmax(dim=2)
        known_heads, smoothing = heads.clamp(min=0)[..., None], self.settings.smoothing
        gains = (1 - smoothing) * chances.gather(2, known_heads)[..., 0]
        gains = gains + smoothing * (chances * is_possible).sum(dim=2) / is_possible.sum(dim=2)

        of_heads = vectors["label_heads"][:, 1:]
        head_term, head_factor = of_heads.gather(1, known_heads.expand(-1, -1, of_heads.shape[2])).chunk(2, dim=2)
        dep_term, dep_factor = vectors["label_deps"][:, 2:].chunk(2, dim=2)
        hidden = torch.cat([(head_term + dep_term).relu(), head_factor * dep_factor], dim=2)
        labels = batch.padded(np.where(trees.heads < 0, UNKNOWN, trees.labels), UNKNOWN)
        label_scores = self.labels(functional.dropout(hidden, self.settings.dropout))
        return _cross_entropy(label_scores, labels, smoothing) - (gains * (heads != UNKNOWN)).sum()

    def export(self) -> dict[str, Tensor]:
        weights, bias = self.labels.weight.T, self.labels.bias
        return {"by_distance": DISTANCE_GAIN * self.by_distance, "label_weights": weights, "label_bias": bias}


def _cross_entropy(scores: Tensor, gold: Tensor, smoothing: float) -> Tensor:
    return functional.cross_entropy(
        scores.flatten(0, 1), gold.flatten(), ignore_index=UNKNOWN, reduction="sum", label_smoothing=smoothing
    )


def train_biaffine(
    encoder: Encoder,
    dropout: float,
    tags: Mapping[str, Strings],
    settings: GraphSettings,
    lessons: Lessons,
    device: torch.device,
) -> NeuralGraphParser:
    """The parser also learns to predict `tags`, the training words' values in some columns."""
    job, layout = lessons.job, lessons.layout
    labels = LabelSet.collect(job.trees)
    scorer = Biaffine(settings.scorer, len(labels.names))
    tag_names = {name: list(names) for name, (_, names) in tags.items()}
    taggers = {name: Projection(encoder.width, len(names)) for name, names in tag_names.items()}
    network = Network(encoder, scorer.projections(encoder.width) | taggers, dropout)
    search = Search(settings.decoder, 1, has_single_root(settings.single_root, job))
    calibrator = Calibrator(job, settings.epochs if settings.calibrate else 0, load)

    def loss(batch: Minibatch) -> Tensor:
        vectors = network(batch)
        total = scorer.loss(vectors, batch, job.trees)
        for name, (codes, _) in tags.items():
            tagging = _cross_entropy(vectors[name][:, 2:], batch.padded(codes, UNKNOWN), settings.scorer.smoothing)
            total = total + tagging / len(tags)
        return total / int(batch.lengths.sum())

    def export() -> NeuralGraphParser:
        return NeuralGraphParser(
            layout,
            Runtime(network.export(), layout, list(network.projections)),
            {name: to_array(weights) for name, weights in scorer.export().items()},
            labels,
            tag_names,
            search,
            Calibration(1),
            Calibration(1),
            settings.scorer.most_heads,
            settings.scorer.threshold,
        )

    lesson = partial(calibrator.lesson, averaged=export)
    trainer = Descent(network, scorer, settings, lessons, device, loss, export, load, lesson)
    return calibrator.calibrated(train_parser(settings.epochs, trainer, job))
