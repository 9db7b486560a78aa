"""Trains the transition parser's network.

The greedy kernel walks a minibatch on the present scores and notes the states that it meets. PyTorch then scores
them all at once, for the gradient.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from arcwise._core.transition.greedy import GreedyRun
from arcwise.learning import Epoch, Job, Lessons, train_parser
from arcwise.malt.preparation import continued, derivable_trees, prepare
from arcwise.malt.systems import SYSTEMS
from arcwise.neural.bilstm_layers import BiLstmEncoder
from arcwise.neural.descent import Descent, torch_session
from arcwise.neural.minibatch import Minibatch
from arcwise.neural.network import assign, to_array
from arcwise.neural.preparation import fitted, layout_for, prior_network
from arcwise.neural.runtime import Runtime
from arcwise.neural.settings import BiLstmTransitionSettings, SlotSettings
from arcwise.neural.slot_model import SlotModel
from arcwise.neural.slots import Slots
from arcwise.neural.tag_heads import TAGS
from arcwise.neural.tag_layers import TaggingNetwork
from arcwise.neural.transition_parser import TransitionNetwork, load
from arcwise.syntax.label_set import LabelSet

EMBEDDING_ROWS = 64  # for each feature; larger values share rows


class SlotLayers(nn.Module):
    """What `SlotScorer` computes, as it learns."""

    def __init__(self, slots: Slots, settings: SlotSettings, n_outputs: int) -> None:
        super().__init__()
        self.slots, self.settings = slots, settings
        self.embeddings = nn.Parameter(torch.zeros(len(settings.features), EMBEDDING_ROWS, settings.width))
        self.output = nn.Linear(settings.width + len(settings.pairs) * settings.pair_width, n_outputs)

    def projections(self, n_inputs: int) -> dict[str, nn.Sequential]:
        widths = self.slots.n_addresses * self.settings.width, self.slots.n_paired * self.settings.pair_width
        named = zip(self.slots.projections, widths, strict=False)
        return {name: nn.Sequential(nn.Linear(n_inputs, width)) for name, width in named}

    def forward(self, vectors: Mapping[str, Tensor], trace: NDArray[np.int32], batch: Minibatch) -> Tensor:
        slots, settings = self.slots, self.settings
        own, paired, values = np.hsplit(trace[:, 3:], [slots.n_addresses, slots.n_addresses + slots.n_paired])

        def look_up(table: Tensor, rows: NDArray[np.integer], width: int) -> Tensor:
            chosen = table.reshape(-1, width).index_select(0, batch.tensor(rows.ravel()))
            return chosen.view(*rows.shape, width)

        def read(name: str, addresses: NDArray[np.int32], width: int) -> Tensor:
            n_slots = addresses.shape[1]
            return look_up(vectors[name], (trace[:, :1] + addresses) * n_slots + np.arange(n_slots), width)

        hidden = read(slots.name, own, settings.width).sum(1)
        if settings.features:
            rows = values.astype(np.uint32) % EMBEDDING_ROWS + EMBEDDING_ROWS * np.arange(values.shape[1])
            hidden = hidden + look_up(self.embeddings, rows, settings.width).sum(1)
        hidden = hidden.relu()
        if settings.pairs:
            factors = read(slots.projections[1], paired, settings.pair_width)
            first, second = factors.view(len(trace), len(settings.pairs), 2, settings.pair_width).unbind(2)
            hidden = torch.cat([hidden, (first * second).flatten(1)], dim=1)
        scores: Tensor = self.output(batch.dropout(hidden, settings.dropout))
        return scores

    def export(self) -> SlotModel:
        arrays = {"weights": to_array(self.output.weight.T), "bias": to_array(self.output.bias)}
        if self.settings.features:
            arrays["embeddings"] = to_array(self.embeddings)
        return SlotModel(self.slots, arrays)

    def restore(self, model: SlotModel) -> None:
        assign(self.output.weight, model.arrays["weights"].T)
        assign(self.output.bias, model.arrays["bias"])
        if self.settings.features:
            assign(self.embeddings, model.arrays["embeddings"])


def train_network(settings: BiLstmTransitionSettings, job: Job) -> TransitionNetwork:
    settings, prior = fitted(settings, job), job.prior if isinstance(job.prior, TransitionNetwork) else None
    if job.stream:  # of one part, since lifting gives each text labels of its own
        job = replace(job.extended(*job.stream.part(0)), stream=None)
    search, trees = prepare(settings, job)
    layout, labels = layout_for(settings, job, job.train, is_mirrored=search.is_mirrored), LabelSet.collect(trees)
    if prior:
        labels = prior.labels.merged(labels)
        search, trees = continued(search, trees, prior.search, prior.labels.names, labels.names)
    gold = derivable_trees(trees, search, job)
    system, oracle = search.transitions(), SYSTEMS[settings.system].oracle()
    move_slots, label_slots = settings.slots(layout)
    exploration = 0.0

    def lesson(epoch: Epoch) -> NDArray[np.int32]:
        nonlocal exploration
        exploration = settings.exploration if epoch.number > 1 else 0
        return epoch.order

    def loss(padded: Mapping[str, Tensor], batch: Minibatch) -> Tensor:
        assert batch.random
        words = batch.words.select(batch.sentences)
        vectors = {name: batch.tokens(rows).float() for name, rows in padded.items() if name != TAGS}
        arrays = {name: rows.detach().cpu().numpy() for name, rows in vectors.items()}
        labeller = labels.labeller(label_layers.export().scorer(words, arrays, is_wide=True))
        run = GreedyRun(
            system, move_layers.export().scorer(words, arrays), labeller, words, single_root=search.single_root
        )
        heads, gold_labels = (values[batch.indices[batch.is_word]] for values in gold)
        states, arcs = run.trace(
            oracle,
            heads,
            gold_labels,
            move_slots.registers,
            label_slots.registers,
            is_static=settings.oracle == "static",
            exploration=exploration,
            seed=int(batch.random.integers(2**31)),
        )
        # The scores of the legal moves, and of the best ones, any of which will do.
        is_out = batch.tensor(states[:, 1:3, None] >> np.arange(system.n_moves) & 1 == 0)
        legal, best = (
            move_layers(vectors, states, batch).float()[:, None].masked_fill(is_out, -np.inf).logsumexp(2).unbind(1)
        )
        naming = functional.cross_entropy(label_layers(vectors, arcs, batch), batch.tensor(arcs[:, 1]), reduction="sum")
        total: Tensor = (legal - best).sum() + naming
        return total

    def export() -> TransitionNetwork:
        runtime = Runtime(network.export(), layout, move_slots.projections + label_slots.projections)
        return TransitionNetwork(layout, runtime, move_layers.export(), label_layers.export(), labels, search)

    with torch_session(settings, job) as device:
        old = prior_network(job)
        encoder = BiLstmEncoder.for_training(
            settings.network,
            layout,
            job.train,
            old and old.part("encoder"),
            job.train if settings.tagging else None,
            job.progress,
        )
        move_layers = SlotLayers(move_slots, settings.moves, system.n_moves)
        label_layers = SlotLayers(label_slots, settings.labels, len(labels.names))
        if prior:
            move_layers.restore(prior.move_model)
            label_layers.restore(prior.label_model)
        projections = move_layers.projections(encoder.width) | label_layers.projections(encoder.width)
        network = TaggingNetwork(encoder, projections, settings.network.dropout, settings, job.train, old)
        layers = nn.ModuleList([move_layers, label_layers])
        lessons = Lessons.of(layout, job, settings)
        trainer = Descent(network, layers, settings, lessons, device, lambda _: loss, export, load, lesson)
        return train_parser(settings.n_epochs, trainer, job)
