from collections.abc import Iterable, Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from arcwise.errors import DataError

NO_HEAD: int
BAD_HEAD: int

class Field(IntEnum):
    ID = 0
    FORM = 1
    LEMMA = 2
    UPOS = 3
    XPOS = 4
    FEATS = 5
    HEAD = 6
    DEPREL = 7
    DEPS = 8
    MISC = 9

class Batch:
    @property
    def n_sentences(self) -> int: ...
    @property
    def n_words(self) -> int: ...
    @property
    def canonical(self) -> Batch | None: ...
    @property
    def files(self) -> list[str]: ...
    @property
    def problems(self) -> list[DataError]: ...
    @property
    def text(self) -> bytes: ...
    @property
    def starts(self) -> NDArray[np.int32]: ...
    def strings(self, field: Field) -> tuple[NDArray[np.int32], list[str]]: ...
    def heads(self, *, strict: bool = True) -> NDArray[np.int32]: ...
    def head_error(self, sentence: int, word: int) -> DataError: ...
    def fields(self, sentence: int) -> list[list[str]]: ...
    def multiword_tokens(self) -> list[tuple[int, int, str]]: ...
    def error(self, cause: str, sentence: int, word: int | None = None) -> DataError:
        """`sentence` counts from 0 in the batch, `word` from 0 in that sentence."""
    def select(self, sentence_indices: Sequence[int] | NDArray[np.integer]) -> Batch: ...
    @staticmethod
    def concatenate(batches: Iterable[Batch]) -> Batch: ...

def find_sent_id(comments: bytes) -> str | None: ...
