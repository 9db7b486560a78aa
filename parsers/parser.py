"""What every kind of parser offers."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from arcwise._core.words import Words
from arcwise.features.lexicon import Lexicon
from arcwise.storage import Component


@dataclass(frozen=True)
class Parse:
    """The trees of a batch, one value for each word."""

    heads: NDArray[np.int32]  # from 1 within each sentence; 0 is the root
    labels: NDArray[np.int32]  # into `label_names`
    label_names: list[str]


class Parser(Protocol):
    @property
    def lexicon(self) -> Lexicon: ...

    def parse(self, words: Words) -> Parse:
        """Safe to call from several threads at once."""

    def component(self) -> Component: ...
