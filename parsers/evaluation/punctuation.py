"""What grammar induction and its evaluation take for punctuation."""

from collections.abc import Callable

from arcwise.evaluation.annotation import Column, Flags
from arcwise.evaluation.schemes import is_punctuation
from arcwise.treebank.universal import UNIVERSAL_TAGS

WORD_TAGS = UNIVERSAL_TAGS - {"PUNCT", "X"}


def find_punctuation(upos: Column, read_forms: Callable[[], Column]) -> Flags:
    """A universal tag decides; under X or any other tag, the form does."""
    found = upos.where("PUNCT".__eq__)
    is_open = ~found & ~upos.where(WORD_TAGS.__contains__)
    if is_open.any():
        found |= is_open & read_forms().where(is_punctuation)
    return found
