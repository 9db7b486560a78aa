"""What a parser makes of a batch."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.text.batch import Batch, Field
from arcwise.treebank.trees import error_at, word_indices


class Ranking(NamedTuple):
    """One value for each tree; a sentence's trees are adjacent, best first."""

    sentences: NDArray[np.int32]
    ranks: NDArray[np.intp]  # from 0
    scores: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Parse:
    """The trees of a batch, one value for each word."""

    heads: NDArray[np.int32]  # from 1 within each sentence; 0 is the root
    labels: NDArray[np.int32]  # into `label_names`
    label_names: list[str]
    probabilities: dict[str, NDArray[np.float32]] = field(default_factory=dict)  # by their names in MISC
    ranking: Ranking | None = None  # if there are several trees for each sentence, whose words then follow in turn
    n_proved: int | None = None  # sentences whose tree an approximate search proved to be the best
    vectors: NDArray[np.float32] | None = None  # of the batch's words, by which the parser will also tag them

    @classmethod
    def from_columns(cls, batch: Batch) -> Self:
        """Another parser's output, which need not hold trees."""
        heads = batch.heads()
        if (heads < 0).any():
            raise error_at(batch, int(heads.argmin()), "this word has no HEAD, and a guide's file must be parsed")
        return cls(heads, *batch.strings(Field.DEPREL))

    def words(self, starts: NDArray[np.int32]) -> NDArray[np.intp] | slice:
        """The batch's word for each of the parse's."""
        if self.ranking is None:
            return slice(None)
        return word_indices(starts, self.ranking.sentences)


def checked_cells(names: list[str]) -> list[str]:
    """For labels and tags from a stored model, which must not break the lines that they are written in."""
    if set("".join(names)) & set("\t\r\n"):
        raise ValueError("a label or tag holds a tab or a line end")
    return names
