"""The BiLSTM as it learns."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from arcwise._core.scoring.words import Words
from arcwise.features import Layout, Lexicon
from arcwise.learning import Job
from arcwise.neural.bilstm import DIRECTIONS, GATES
from arcwise.neural.inputs import SPELLING, Inputs
from arcwise.neural.minibatch import Minibatch
from arcwise.neural.network import Encoder, SharedDropout, to_array
from arcwise.neural.onnx_graph import Arrays, quantise
from arcwise.neural.settings import NetworkSettings
from arcwise.neural.word_vectors import read_vectors
from arcwise.pipeline import Doc
from arcwise.system.storage import Component

LIMIT = 2.0  # of a word's summed embeddings, so that bytes of a fixed range hold them
GAIN = 4.0  # embeddings are used this much larger than they are kept, and so learn faster than the other weights


class BiLstmEncoder(Encoder):
    is_bounded = True

    def __init__(self, settings: NetworkSettings, layout: Layout, job: Job) -> None:
        super().__init__()
        self.width, self.input_dropout = 2 * settings.hidden, settings.input_dropout
        blank = Inputs.blank(layout)
        keys = blank.frequent_keys(layout.extract(job.train))
        self.embeddings = nn.Parameter(torch.randn(len(keys) + 1, settings.embedding) * 0.05 / GAIN)
        self.pretrained: nn.Sequential | None = None
        if settings.vectors is not None:
            forms, vectors = read_vectors(settings.vectors, settings.most_vectors)
            plain = Layout(Lexicon())
            hashes = Inputs.blank(plain).values(plain.extract(Doc(forms)))[:, SPELLING]
            spellings, firsts = np.unique(hashes, return_index=True)
            keys = np.concatenate([keys, spellings.astype(np.uint64)])
            frozen = torch.from_numpy(np.pad(vectors[firsts] * (0.5 / max(vectors.std(), 1e-9)), ((1, 0), (0, 0))))
            projection = nn.Linear(frozen.shape[1], settings.embedding, bias=False)
            self.pretrained = nn.Sequential(nn.Embedding.from_pretrained(frozen), projection)  # type: ignore[no-untyped-call]
        self.inputs = Inputs(layout, keys)
        # PyTorch's fast kernels take padded sentences only, so the second LSTM of a pair reads them reversed.
        self.lstms = nn.ModuleList(
            nn.LSTM(self.width if layer else settings.embedding, settings.hidden, batch_first=True)
            for layer in range(settings.layers)
            for _ in DIRECTIONS
        )
        self.dropout = SharedDropout(settings.dropout)

    def read(self, words: Words) -> None:
        self.rows = self.inputs.rows(words)

    def forward(self, batch: Minibatch) -> Tensor:
        values = self._embed(batch.padded(self.rows, 0))
        n_sentences, longest = batch.is_word.shape
        places = np.where(batch.is_word, batch.lengths[:, None] - 1 - np.arange(longest), np.arange(longest))
        mirrored = batch.tensor((places + longest * np.arange(n_sentences)[:, None]).ravel())

        def mirror(rows: Tensor) -> Tensor:
            return rows.flatten(0, 1).index_select(0, mirrored).view(n_sentences, longest, -1)

        for forward, backward in zip(self.lstms[::2], self.lstms[1::2], strict=True):
            values = self.dropout(values)
            values = torch.cat([forward(values)[0], mirror(backward(mirror(values))[0])], dim=2)
        return values

    def _embed(self, rows: Tensor) -> Tensor:
        weights = (rows > 0).float()
        if self.training:
            weights = functional.dropout(weights, self.input_dropout)
        own = rows[..., SPELLING + 1 :].flatten(0, 1)
        own_weights = GAIN * weights[..., SPELLING + 1 :].flatten(0, 1)
        sums = functional.embedding_bag(own, self.embeddings, mode="sum", per_sample_weights=own_weights)
        sums = sums.view(*rows.shape[:2], -1)
        if self.pretrained is not None:
            spellings = (rows[..., SPELLING] - len(self.embeddings) + 1).clamp(min=0)
            sums = sums + self.pretrained(spellings) * weights[..., SPELLING, None]
        return sums.clamp(-LIMIT, LIMIT)

    def export(self) -> Component:
        table = GAIN * self.embeddings
        if self.pretrained is not None:
            table = torch.cat([table, self.pretrained[1](self.pretrained.get_parameter("0.weight")[1:])])
        embeddings = np.rint(to_array(table).clip(-LIMIT, LIMIT) * (127 / LIMIT)).astype(np.int8)
        arrays: Arrays = {"keys": self.inputs.keys, "embeddings": embeddings}
        for number, lstm in enumerate(self.lstms):
            layer, direction = divmod(number, 2)
            from_input, from_state, *biases = map(to_array, lstm.parameters())
            weights = np.split(np.hstack([from_input * (1 if layer else LIMIT), from_state]), len(GATES))
            for gate, weight, bias in zip(GATES, weights, np.split(np.add(*biases), len(GATES)), strict=True):
                arrays |= quantise(f"{layer}.{DIRECTIONS[direction]}.{gate}", weight, bias)
        return Component("bilstm", arrays=arrays)
