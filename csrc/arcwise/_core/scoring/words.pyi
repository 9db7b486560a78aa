from collections.abc import Mapping, Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from arcwise._core.text.batch import Batch, Field
from arcwise._core.text.writer import Strings

FIRST_NUMBER: int

class Attribute(IntEnum):
    WHOLE = 0
    PREFIX = 1
    SUFFIX = 2
    SHAPE = 3
    FEATURE = 4
    TAG_SLOT = 5
    EXTERNAL = 6
    CUT = 7
    PART = 8
    NUMBER = 9
    STEM = 10
    REST = 11

def hash_texts(texts: Sequence[str]) -> NDArray[np.uint32]: ...
def prefixes_of(batch: Batch, chosen: NDArray[np.intp] | None = None) -> NDArray[np.uint32]: ...
def stem_keys(batch: Batch) -> NDArray[np.uint32]: ...
def hash_text(text: str) -> int: ...

class Words:
    def __init__(self, starts: NDArray[np.integer], n_columns: int, has_counts: bool) -> None: ...
    n_sentences: int
    n_words: int
    n_columns: int
    longest: int
    table: NDArray[np.uint32]
    starts: NDArray[np.int32]
    batch: Batch | None
    untagged: NDArray[np.bool_]
    n_empty: NDArray[np.int64]
    n_unknown: NDArray[np.int64]
    n_glued: int
    def select(self, sentences: NDArray[np.integer]) -> Words: ...
    def longest_first(self) -> NDArray[np.int32]: ...
    def word_tokens(self) -> NDArray[np.intp]: ...

class Extractor:
    def __init__(
        self,
        columns: Sequence[tuple[Field, Attribute, int | tuple[tuple[Attribute, int, str], ...]]],
        vocabulary: NDArray[np.uint32] | None,
        tags: Sequence[Sequence[str]],
        counted_tags: Sequence[str],
        usual_upos: Mapping[str, str],
        is_mirrored: bool = False,
    ) -> None: ...
    def extract(
        self, batch: Batch, dropped: NDArray[np.uint8] | None = None, predicted: Mapping[Field, Strings] | None = None
    ) -> Words: ...
