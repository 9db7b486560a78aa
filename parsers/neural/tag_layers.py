"""The heads for tags and lemmas, as they learn."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from arcwise.learning import Lessons
from arcwise.learning.scores import annotation
from arcwise.malt.search import mirrored_words
from arcwise.neural.layers import store_dense, weights_of
from arcwise.neural.minibatch import Loss, Minibatch
from arcwise.neural.network import Encoder, Network, assign, rectified, to_array
from arcwise.neural.settings import DescentSettings
from arcwise.neural.tag_heads import TAGS, TagSet
from arcwise.pipeline import Doc
from arcwise.system.storage import Component
from arcwise.tagger.agreement import Condition, penalty_rows
from arcwise.treebank import Field, Strings, recoded


class SharingLinear(nn.Linear):
    """A value's weights are its own, plus those of each of its items, such as `Case=Gen`."""

    def __init__(self, n_inputs: int, items: Sequence[Sequence[str]]) -> None:
        super().__init__(n_inputs, len(items))
        places = {item: place for place, item in enumerate(dict.fromkeys(item for own in items for item in own))}
        self.shared = nn.Parameter(torch.zeros(len(places), n_inputs))
        self.has = nn.Buffer(torch.zeros(len(items), len(places)))
        for value, own in enumerate(items):
            self.has[value, [places[item] for item in own]] = 1

    def whole_weight(self) -> Tensor:
        return self.weight + self.has @ self.shared

    def forward(self, values: Tensor) -> Tensor:
        return functional.linear(values, self.whole_weight(), self.bias)


class TaggingNetwork(Network):
    """With `tagging`, it has a head for each column that `doc` has. It goes on from the weights of any `prior`."""

    def __init__(
        self,
        encoder: Encoder,
        projections: Mapping[str, nn.Sequential],
        dropout: float,
        settings: DescentSettings,
        doc: Doc,
        prior: Component | None,
    ) -> None:
        old = prior.parts.get(TAGS) if prior else None
        tags = TagSet.collect(doc.batch, TagSet.load(old) if old else None) if settings.tagging else None
        tags = tags if tags and tags.names else None
        n_inputs = encoder.width + encoder.n_bare
        own = {TAGS: nn.Sequential(*rectified(n_inputs, settings.tags.width, settings.tags.dropout))}
        super().__init__(encoder, {**projections, **(own if tags else {})}, dropout)
        if prior:
            self.restore(prior, settings.tags.dropout)
        self.tags, self.settings, self.heads = tags, settings.tags, nn.ModuleDict()
        if not self.tags:
            return
        width = [n_inputs, *(own.out_features for own in self.projections[TAGS] if isinstance(own, nn.Linear))][-1]
        for field, size in self.tags.sizes.items():
            items = [name.split("|") for name in self.tags.names[field]] if field == Field.FEATS else [[]] * size
            self.heads[field.name] = head = SharingLinear(width, items)
            if old and field.name in old.parts:
                for parameter, values in zip((head.weight, head.bias), weights_of(old.parts[field.name]), strict=True):
                    assign(parameter, values)

    def tag_losses(self, lessons: Lessons) -> list[Loss]:
        """A column that some words lack teaches nothing there."""
        if not self.tags:
            return []
        batch = lessons.job.train.batch
        gold: dict[Field, tuple[NDArray[np.int32], list[Condition]]] = {
            field: (recoded(annotation(batch, field), names), []) for field, names in self.tags.names.items()
        }
        if self.tags.lemmas:
            first = next(iter(gold))
            gold[Field.LEMMA] = self.tags.lemmas.lesson(batch, Strings(gold[first][0], self.tags.names[first]))
        order = mirrored_words(batch.starts) if lessons.layout.lexicon.is_mirrored else slice(None)
        return [
            partial(
                self._loss, self.heads[field.name], codes[order], [(own[order], table) for own, table in conditions]
            )
            for field, (codes, conditions) in gold.items()
        ]

    def _loss(
        self,
        head: nn.Module,
        gold: NDArray[np.int32],
        conditions: Sequence[Condition],
        vectors: Mapping[str, Tensor],
        batch: Minibatch,
    ) -> Tensor:
        own = batch.chosen(batch.is_word & (gold[batch.indices] >= 0))
        scores, wanted = head(batch.take(vectors[TAGS], own.tokens)), np.where(own.is_own, gold[own.words], -1)
        if conditions:
            scores = scores + batch.tensor(penalty_rows(conditions, own.words).astype(np.float32))
        loss = functional.cross_entropy(scores, batch.tensor(wanted), ignore_index=-1, reduction="sum")
        return self.settings.weight * loss

    def export(self) -> Component:
        component = super().export()
        if self.tags:
            component.parts[TAGS] = stored = self.tags.component()
            for name, head in self.heads.items():
                assert isinstance(head, SharingLinear)
                weights = to_array(head.whole_weight()), to_array(head.bias)
                stored.parts[name] = store_dense(*weights, is_exact=not self.encoder.is_bounded)
        return component
