"""Sentences of similar length, padded for PyTorch."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from arcwise._core.scoring.words import Words

FEWEST_WORDS, MOST_WORDS = 100, 5000


class Minibatch:
    def __init__(self, words: Words, sentences: NDArray[np.int32], device: torch.device) -> None:
        self.words, self.sentences, self.device = words, sentences, device  # `words` are all those of the epoch
        self.lengths = words.starts[sentences + 1] - words.starts[sentences]
        places = np.arange(self.lengths.max())
        self.is_word = places < self.lengths[:, None]  # [sentence, word]
        self.indices = np.where(self.is_word, words.starts[sentences][:, None] + places, 0)

    def tensor(self, values: NDArray[Any]) -> torch.Tensor:
        """On the device, with whole numbers as PyTorch wants its indices."""
        return torch.from_numpy(values.astype(np.int64) if values.dtype.kind in "iu" else values).to(self.device)

    def padded(self, values: NDArray[Any], padding: int = -1) -> torch.Tensor:
        """[sentence, word, …] from a value or row for each of the epoch's words."""
        chosen = values[self.indices]
        chosen[~self.is_word] = padding
        return self.tensor(chosen)


def deal(words: Words, order: NDArray[np.int32], n_updates: int, seed: int) -> Iterator[NDArray[np.int32]]:
    """The sentences of about `n_updates` minibatches, in random order."""
    random = np.random.RandomState(seed)
    lengths = np.diff(words.starts)[order]
    by_length = np.argsort(lengths * random.uniform(0.8, 1.2, len(order)), kind="stable")
    size = np.clip(lengths.sum() / n_updates, FEWEST_WORDS, MOST_WORDS)
    groups = np.split(order[by_length], np.flatnonzero(np.diff(lengths[by_length].cumsum() // size)) + 1)
    return (groups[i] for i in random.permutation(len(groups)) if len(groups[i]))  # low weights may draw none
