"""Cuts words into a transformer's pieces, and long sentences into overlapping windows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from arcwise._core.scoring.words import Words
from arcwise.treebank import Field, word_indices

MOST_PIECES = 12  # of a word; a longer one loses its middle
MOST_LETTERS = 200

Indices = NDArray[np.integer]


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

    def cut(self, words: Words) -> Windows:
        assert words.batch is not None
        codes, forms = (words.batch.canonical or words.batch).strings(Field.FORM)
        spellings = [self._spell(form) for form in forms]
        sizes = np.array([len(spelling) for spelling in spellings])
        pieces = np.concatenate(spellings)[word_indices(_running(sizes), codes)]
        word_starts = _running(sizes[codes])
        sentence_starts = word_starts[words.starts]
        lengths, room = np.diff(sentence_starts), self.window - 2
        stride, spare = room // 2, (lengths - room).clip(0)
        counts = 1 - -spare // stride
        firsts, sentences = _running(counts), np.repeat(np.arange(len(counts)), counts)
        shifts = np.minimum((np.arange(firsts[-1]) - firsts[sentences]) * stride, spare[sentences])
        starts = sentence_starts[sentences] + shifts
        ends = np.stack([word_starts[:-1], word_starts[1:] - 1], axis=1)
        homes = np.repeat(np.arange(len(counts)), np.diff(words.starts))[:, None]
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
