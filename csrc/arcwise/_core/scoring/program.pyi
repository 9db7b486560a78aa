from collections.abc import Sequence
from enum import IntEnum, auto

GAPS: tuple[str | int, ...]
NODE_FIELDS: tuple[str, ...]
INPUT_REGISTERS: int
COUNTED_TAGS: int

class Operation(IntEnum):
    WORD_ROW = auto()
    WORD = auto()
    NODE_ROW = auto()
    NODE = auto()
    OFFSET = auto()
    GAP = auto()
    LOOK_UP = auto()
    AGREE = auto()
    EQUAL = auto()
    COMBINE = auto()
    CONSTANT = auto()
    LAST = auto()
    TALLY_ROW = auto()
    TALLY = auto()
    COUNT = auto()
    LESS = auto()
    CHOOSE = auto()
    BIN = auto()
    ADDRESS = auto()
    TOP = auto()
    DESCENDANT = auto()
    CONTEXT = auto()
    FOUR_WORDS = auto()
    FOUR_NODES = auto()

class Program:
    n_registers: int
    n_columns: int
    def __init__(self, instructions: Sequence[tuple[int, int, int, int]], tables: Sequence[int]) -> None: ...
