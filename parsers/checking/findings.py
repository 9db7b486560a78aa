"""What each way of checking reports."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from arcwise.treebank import Field

type Kind = Literal["broken", "near-miss", "root-label", "variation", "head", "label", "tag"]

CERTAIN = 100.0  # the score of a plain slip; a model's is about minus the log of the chance of no error


class Finding(NamedTuple):
    word: int  # counted from 0 through the treebank
    score: float
    kind: Kind
    reason: str
    likelier: Mapping[Field, str]  # cells
