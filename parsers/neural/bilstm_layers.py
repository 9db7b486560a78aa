"""The BiLSTM as it learns."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from arcwise._core.scoring.words import Words
from arcwise.features import Layout, Lexicon
from arcwise.neural.bilstm import N_GATES, layers_of
from arcwise.neural.inputs import SPELLING, Inputs
from arcwise.neural.layers import STEPS, store_dense, weights_of
from arcwise.neural.minibatch import Minibatch
from arcwise.neural.network import Encoder, assign, to_array
from arcwise.neural.relatives import Relatives
from arcwise.neural.settings import NetworkSettings
from arcwise.neural.word_vectors import read_vectors
from arcwise.pipeline import Doc
from arcwise.progress import SILENT, Progress
from arcwise.system.storage import Component

LIMIT = 2.0  # of a word's summed embeddings, so that bytes of a fixed range hold them
GAIN = 4.0  # embeddings are used this much larger than they are kept, and so learn faster than the other weights


class BiLstmEncoder(Encoder):
    is_bounded = is_small = True
    words_per_thread = 150

    def __init__(self, inputs: Inputs, n_embedded: int, hidden: int, n_layers: int) -> None:
        super().__init__()
        self.inputs, self.width, self.n_bare = inputs, 2 * hidden, n_embedded * inputs.are_for_tags
        self.embeddings = nn.Parameter(torch.zeros(1, n_embedded))
        self.pretrained: nn.Sequential | None = None
        # PyTorch's fast kernels take padded sentences only, so the second LSTM of a pair reads them reversed.
        self.lstms = nn.ModuleList(
            nn.LSTM(self.width if number > 1 else n_embedded, hidden, batch_first=True)
            for number in range(2 * n_layers)
        )
        self.input_dropout = self.dropout = 0.0

    @classmethod
    def stored(cls, component: Component, layout: Layout) -> Self:
        table, layers = component.arrays["embeddings"], [weights_of(part) for part in layers_of(component)]
        encoder = cls(Inputs.load(component, layout), table.shape[1], len(layers[0][1]) // N_GATES, len(layers) // 2)
        encoder.embeddings = nn.Parameter(torch.tensor(table * np.float32(LIMIT / STEPS / GAIN)))
        for number, (lstm, (weight, bias)) in enumerate(zip(encoder.lstms, layers, strict=True)):
            from_input, from_state = np.hsplit(weight, [-len(bias) // N_GATES])
            values = from_input / (1 if number > 1 else LIMIT), from_state, bias, np.zeros_like(bias)
            for parameter, value in zip(lstm.parameters(), values, strict=True):
                assign(parameter, value)
        return encoder

    @classmethod
    def for_training(
        cls,
        settings: NetworkSettings,
        layout: Layout,
        doc: Doc,
        prior: Component | None,
        to_tag: Doc | None,
        progress: Progress = SILENT,
    ) -> Self:
        """`doc` has the words to know, and `to_tag` is the treebank whose tags the network is to learn, if any."""
        if prior:
            encoder = cls.stored(prior, layout)
        else:
            relatives = None if to_tag is None else Relatives.collect(layout.lexicon, to_tag)
            inputs = Inputs(layout, settings.affixes, reads_lemmas=to_tag is None, relatives=relatives)
            encoder = cls(inputs, settings.embedding, settings.hidden, settings.layers)
        encoder.input_dropout, encoder.dropout = settings.input_dropout, settings.dropout
        keys = encoder.inputs.frequent_keys(layout.extract(doc))
        keys = keys[~np.isin(keys, encoder.inputs.keys)]
        rows = torch.randn(len(keys), encoder.embeddings.shape[1]) * (0 if prior else 0.05 / GAIN)
        encoder.embeddings = nn.Parameter(torch.cat([encoder.embeddings.data, rows]))
        spellings = (
            [encoder._add_vectors(settings.vectors, settings.most_vectors, progress)]
            if settings.vectors and not prior
            else []
        )
        encoder.inputs.know(np.concatenate([encoder.inputs.keys, keys, *spellings]))
        return encoder

    def _add_vectors(self, path: str, most: int, progress: Progress) -> NDArray[np.uint64]:
        """Returns their keys."""
        forms, vectors = read_vectors(path, most, progress)
        inputs = Inputs(plain := Layout(Lexicon()), [], reads_lemmas=False)
        spellings, firsts = np.unique(inputs.values(plain.extract(Doc(forms)))[:, SPELLING], return_index=True)
        frozen = torch.from_numpy(np.pad(vectors[firsts] * (0.5 / max(float(vectors.std()), 1e-9)), ((1, 0), (0, 0))))
        projection = nn.Linear(frozen.shape[1], self.embeddings.shape[1], bias=False)
        self.pretrained = nn.Sequential(nn.Embedding.from_pretrained(frozen), projection)  # type: ignore[no-untyped-call]
        return spellings.astype(np.uint64)

    def read(self, words: Words) -> NDArray[np.int32]:
        self.rows = self.inputs.rows(words)
        return np.diff(words.starts)

    def forward(self, batch: Minibatch) -> Tensor:
        values = embedded = self._embed(batch)
        n_sentences, longest = batch.is_word.shape
        places = np.where(batch.is_word, batch.lengths[:, None] - 1 - np.arange(longest), np.arange(longest))
        mirrored = batch.tensor((places + longest * np.arange(n_sentences)[:, None]).ravel())

        def mirror(rows: Tensor) -> Tensor:
            return rows.flatten(0, 1).index_select(0, mirrored).view(n_sentences, longest, -1)

        for forward, backward in zip(self.lstms[::2], self.lstms[1::2], strict=True):
            values = batch.dropout(values, self.dropout)
            values = torch.cat([forward(values)[0], mirror(backward(mirror(values))[0])], dim=2)
        return torch.cat([values, (embedded / LIMIT).to(values.dtype)], dim=2) if self.n_bare else values

    def _embed(self, batch: Minibatch) -> Tensor:
        rows = (self.rows[batch.indices] * batch.is_word[..., None]).reshape(batch.indices.size, -1)
        share = self.input_dropout if batch.random else 0
        rows = rows * (batch.random.random(rows.shape, np.float32) >= share) if batch.random else rows
        is_own = (rows > 0) & (rows < len(self.embeddings))
        firsts = np.append(0, is_own.sum(axis=1).cumsum()[:-1])
        used, places = np.unique(rows[is_own], return_inverse=True)
        table = functional.embedding(batch.tensor(used), self.embeddings, sparse=True)
        sums = GAIN * functional.embedding_bag(batch.tensor(places), table, batch.tensor(firsts), mode="sum")
        if self.pretrained is not None:
            sums = sums + self.pretrained(batch.tensor((rows[:, SPELLING] - len(self.embeddings) + 1).clip(0)))
        return (sums / (1 - share)).clamp(-LIMIT, LIMIT).view(*batch.indices.shape, -1)

    def export(self) -> Component:
        table = GAIN * self.embeddings
        if self.pretrained is not None:
            table = torch.cat([table, self.pretrained[1](self.pretrained.get_parameter("0.weight")[1:])])
        embeddings = np.rint(to_array(table).clip(-LIMIT, LIMIT) * (STEPS / LIMIT)).astype(np.int8)
        layers = {str(n): _store(list(lstm.parameters()), 1 if n > 1 else LIMIT) for n, lstm in enumerate(self.lstms)}
        component = self.inputs.component("bilstm")
        component.arrays["embeddings"] = embeddings
        component.parts.update(layers)
        return component


def _store(parameters: Sequence[Tensor], input_range: float) -> Component:
    from_input, from_state, *biases = map(to_array, parameters)
    return store_dense(np.hstack([from_input * input_range, from_state]), np.add(*biases), is_exact=False)
