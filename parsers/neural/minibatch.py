"""Sentences of similar length, padded for PyTorch on some device."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from arcwise._core.scoring.words import Words
from arcwise.errors import UsageError

FEWEST_WORDS, MOST_WORDS = 100, 5000
FEWEST_UPDATES = 10  # in an epoch, for which tiny data gets smaller minibatches than suit the encoder
# In bfloat16 the CPU compiles each product of a new shape, which takes longer than a small one does. So shapes recur.
ROUND = 64


class Choice(NamedTuple):
    """Some words of a minibatch, and repeats of them up to a round number."""

    words: NDArray[np.intp]  # among the epoch's
    firsts: NDArray[np.intp]  # their sentences' first tokens, among the minibatch's
    tokens: NDArray[np.intp]
    is_own: NDArray[np.bool_]  # and no repeat


class Minibatch:
    """Only one to learn from has a `seed`, for random numbers of its own that no other thread disturbs."""

    def __init__(
        self, words: Words, sentences: NDArray[np.int32], device: torch.device, seed: Sequence[int] = ()
    ) -> None:
        self.random = np.random.default_rng(seed) if seed else None
        self.words, self.sentences, self.device = words, sentences, device  # `words` are all those of the epoch
        self.lengths = words.starts[sentences + 1] - words.starts[sentences]
        places = np.arange(self.lengths.max())
        self.is_word = places < self.lengths[:, None]  # [sentence, word]
        self.indices = np.where(self.is_word, words.starts[sentences][:, None] + places, 0)

    def tensor(self, values: NDArray[Any]) -> torch.Tensor:
        """On the device, with whole numbers as PyTorch wants its indices."""
        values = values.astype(np.int64) if values.dtype.kind in "iu" else values
        # CUDA has taken its copy of ordinary memory when this returns, so there is no need to wait for earlier work.
        return torch.from_numpy(values).to(self.device, non_blocking=self.device.type == "cuda")

    def dropout(self, values: torch.Tensor, share: float) -> torch.Tensor:
        """Of [word, unit], or of [sentence, word, unit], where all the words of a sentence lose the same units."""
        if not (self.random and share):
            return values
        shape = len(values), *[1] * (values.ndim - 2), values.shape[-1]
        factors = (self.random.random(shape, np.float32) >= share) / np.float32(1 - share)
        return values * self.tensor(factors).to(values.dtype)

    def padded(self, values: NDArray[Any], padding: int = -1) -> torch.Tensor:
        """[sentence, word] from a value for each of the epoch's words."""
        return self.tensor(np.where(self.is_word, values[self.indices], padding))

    def tokens(self, rows: torch.Tensor) -> torch.Tensor:
        """[sentence, token, width] without its padding."""
        return rows.flatten(0, 1).index_select(0, self._tokens)

    def chosen(self, is_wanted: NDArray[np.bool_]) -> Choice:
        """Of [sentence, word]."""
        sentences, places = (np.resize(own, -(-len(own) // ROUND) * ROUND) for own in np.nonzero(is_wanted))
        firsts = sentences * (self.is_word.shape[1] + 2)
        return Choice(
            self.indices[sentences, places], firsts, firsts + places + 2, np.arange(len(places)) < is_wanted.sum()
        )

    def take(self, rows: torch.Tensor, tokens: NDArray[np.intp]) -> torch.Tensor:
        """From [sentence, token, width]."""
        return rows.flatten(0, 1).index_select(0, self.tensor(tokens))

    @cached_property
    def _tokens(self) -> torch.Tensor:
        return self.tensor(np.flatnonzero(np.pad(self.is_word, ((0, 0), (2, 0)), constant_values=True)))


type Loss = Callable[[Mapping[str, torch.Tensor], Minibatch], torch.Tensor]  # summed over the words


def choose_device(name: str) -> torch.device:
    try:
        device = torch.device(("cuda" if torch.cuda.is_available() else "cpu") if name == "auto" else name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:  # PyTorch raises each for some absent device
        raise UsageError(f"PyTorch cannot use the device '{name}' here; try auto, cpu, cuda or cuda:1") from error
    return device


def low_precision(device: torch.device) -> torch.autocast:
    """Multiplies in bfloat16 where the hardware does. Elsewhere that would be slower than float32."""
    if device.type == "cuda":
        return torch.autocast("cuda", torch.bfloat16, torch.cuda.is_bf16_supported(including_emulation=False))
    has_it = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
    return torch.autocast("cpu", torch.bfloat16, device.type == "cpu" and has_it)


def split_by_size(sentences: NDArray[np.int32], sizes: NDArray[np.integer], most: float) -> list[NDArray[np.int32]]:
    return np.split(sentences, np.flatnonzero(np.diff(sizes.cumsum() // most)) + 1)


def deal(
    words: Words, sizes: NDArray[np.integer], order: NDArray[np.int32], n_updates: int, fewest_words: int, seed: int
) -> Iterator[NDArray[np.int32]]:
    """The sentences of about `n_updates` minibatches, in random order. Each has sentences of similar `sizes`.

    `order` is random, and so are a sentence's neighbours among those of its size.
    """
    random, lengths = np.random.RandomState(seed), np.diff(words.starts)
    order = order[np.argsort(-sizes[order], kind="stable")]
    n_words = lengths[order].sum()
    fewest_words = min(fewest_words, max(n_words // FEWEST_UPDATES, FEWEST_WORDS))
    room = np.clip(n_words / n_updates, fewest_words, MOST_WORDS) * sizes.sum() / words.n_words
    groups, start = [], 0
    while start < len(order):
        groups.append(order[start : start + max(int(round(room, -1) // sizes[order[start]]), 1)])
        start += len(groups[-1])
    return (groups[i] for i in random.permutation(len(groups)))
