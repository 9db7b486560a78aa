"""What every kind of parser offers."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.words import Words
from arcwise.features.lexicon import Lexicon
from arcwise.label_set import LabelSet
from arcwise.storage import Component
from arcwise.treebank import Batch, Field, Strings
from arcwise.treebank.trees import word_indices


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
    tags: dict[Field, Strings] = field(default_factory=dict)  # of the batch's words, from a parser that also tags

    @classmethod
    def from_columns(cls, batch: Batch) -> Self:
        """Another parser's output, which need not hold trees."""
        heads = batch.heads()
        if (heads < 0).any():
            word = int(heads.argmin())
            sentence = int(batch.starts.searchsorted(word, "right")) - 1
            cause = "this word has no HEAD, and a guide's file must be parsed"
            raise batch.error(cause, sentence, word - int(batch.starts[sentence]))
        return cls(heads, *batch.strings(Field.DEPREL))

    def words(self, starts: NDArray[np.int32]) -> NDArray[np.intp] | slice:
        """The batch's word for each of the parse's."""
        if self.ranking is None:
            return slice(None)
        return word_indices(starts, self.ranking.sentences)


@dataclass(frozen=True)
class Request:
    """What a graph parser can do besides finding the best tree."""

    confidence: bool = False
    k_best: int | None = None
    forced_heads: NDArray[np.int32] | None = None  # NO_HEAD or ANY_WORD where the parser chooses

    @property
    def is_plain(self) -> bool:
        return not self.confidence and self.k_best is None and self.forced_heads is None


BEST_TREE = Request()


class Parser(Protocol):
    @property
    def lexicon(self) -> Lexicon: ...

    @property
    def single_root(self) -> bool: ...

    @property
    def labels(self) -> LabelSet: ...

    def parse(self, words: Words, request: Request = BEST_TREE) -> Parse:
        """Safe to call from several threads at once."""

    def component(self) -> Component: ...
