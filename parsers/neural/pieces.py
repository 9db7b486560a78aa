"""Cuts words into a transformer's pieces, and long sentences into overlapping windows."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from arcwise.system.storage import Component
from arcwise.treebank import Batch, Field, word_indices

MOST_PIECES = 12  # of a word; a longer one loses its middle
MOST_LETTERS = 200
LONGEST_WINDOW = 256  # pieces; attention costs the square of it

type Indices = NDArray[np.integer]


class Windows(NamedTuple):
    """A word is read at its first and its last piece, each in the window where it has most context."""

    pieces: Indices
    starts: Indices  # of each window, in `pieces`
    lengths: Indices  # without the two special pieces around each
    firsts: NDArray[np.int32]  # each sentence's first window, then their number
    owners: Indices  # [word, 2]: the window
    places: Indices  # [word, 2]: and the place in it, where 0 is the opening piece


@dataclass(frozen=True)
class Cutter:
    tokenizer: Tokenizer
    opening: int
    closing: int
    unknown: int
    window: int  # pieces, with the special ones

    @classmethod
    def load(cls, component: Component, n_pieces: int) -> Self:
        try:
            tokenizer = Tokenizer.from_str(component.array("tokenizer", np.uint8, None).tobytes().decode())
        except Exception as error:  # the library raises nothing more specific
            raise ValueError("the tokenizer is damaged") from error
        tokenizer.no_padding()
        opening, closing, unknown = (piece for piece in component.get("special", list[int]) if 0 <= piece < n_pieces)
        if not 4 <= (window := component.get("window", int)) <= LONGEST_WINDOW:
            raise ValueError("impossible window")
        return cls(tokenizer, opening, closing, unknown, window)

    def component(self, kind: str) -> Component:
        meta = {"special": [self.opening, self.closing, self.unknown], "window": self.window}
        return Component(kind, meta, {"tokenizer": np.frombuffer(self.tokenizer.to_str().encode(), np.uint8)})

    def cut(self, batch: Batch) -> Windows:
        codes, forms = (batch.canonical or batch).strings(Field.FORM)
        spellings = [self._spell(form) for form in forms]
        sizes = np.array([len(spelling) for spelling in spellings])
        pieces = np.concatenate(spellings)[word_indices(_running(sizes), codes)]
        word_starts = _running(sizes[codes])
        sentence_starts = word_starts[batch.starts]
        lengths, room = np.diff(sentence_starts), self.window - 2
        stride, spare = room // 2, (lengths - room).clip(0)
        counts = 1 - -spare // stride
        firsts, sentences = _running(counts), np.repeat(np.arange(len(counts)), counts)
        shifts = np.minimum((np.arange(firsts[-1]) - firsts[sentences]) * stride, spare[sentences])
        starts = sentence_starts[sentences] + shifts
        ends = np.stack([word_starts[:-1], word_starts[1:] - 1], axis=1)
        homes = np.repeat(np.arange(len(counts)), np.diff(batch.starts))[:, None]
        owners = firsts[homes] + ((ends - sentence_starts[homes] - room // 4) // stride).clip(0, counts[homes] - 1)
        return Windows(pieces, starts, lengths.clip(0, room)[sentences], firsts, owners, ends - starts[owners] + 1)

    def padded(self, windows: Windows, chosen: Indices) -> Indices:
        """The pieces of the chosen windows, each between the special pieces, and padded with the closing one."""
        lengths = windows.lengths[chosen, None]
        places = np.arange(-1, lengths.max() + 1)
        inside = windows.pieces.take(windows.starts[chosen, None] + places, mode="clip")
        return np.where(places < 0, self.opening, np.where(places < lengths, inside, self.closing))

    def _spell(self, form: str) -> list[int]:
        pieces: list[int] = self.tokenizer.encode([form[:MOST_LETTERS]], None, True, add_special_tokens=False).ids
        return pieces[:-1][: MOST_PIECES - 1] + pieces[-1:] or [self.unknown]


def _running(sizes: Indices) -> NDArray[np.int32]:
    return np.concatenate([[0], sizes.cumsum()]).astype(np.int32)
