from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

class Style(IntEnum):
    RAW = 0
    LINES = 1
    WORDS = 2

class Rebuilder:
    def __init__(self, style: int) -> None: ...
    @property
    def has_spacing(self) -> bool: ...
    def add(self, text: bytes) -> tuple[bytes, NDArray[np.int32]]: ...
    def finish(self) -> bytes: ...
