from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

class Kind(IntEnum):
    EDGE = 0
    SPACE = 1
    EMOJI = 2
    STOP = 3
    PAUSE = 4
    QUOTE = 5
    OPEN = 6
    CLOSE = 7
    DASH = 8
    PUNCTUATION = 9
    SYMBOL = 10
    DIGIT = 11
    LOWER = 12
    UPPER = 13
    CASELESS = 14

FOLDED: dict[int, str]

class Units:
    def __init__(self, text: bytes | bytearray, ends: NDArray[np.int32], n_line_ends: int = 2) -> None: ...
    @property
    def starts(self) -> NDArray[np.int32]: ...
    @property
    def classes(self) -> NDArray[np.uint8]: ...
    def hashes(self, spans: NDArray[np.int32]) -> NDArray[np.uint32]: ...
    def measure(self) -> tuple[int, int]: ...
    def locate(self, spans: NDArray[np.int32]) -> NDArray[np.int32]: ...

def kind_of(character: str) -> Kind: ...
def next_word(text: bytes | bytearray, start: int) -> int: ...
def last_paragraph(text: bytes | bytearray, first_word: int, stop: int, n_line_ends: int) -> int: ...
