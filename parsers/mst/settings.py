"""The settings of the linear graph parser. docs/parsers.md explains them."""

from typing import Annotated, Literal

import msgspec

from arcwise.features.settings import ClassifierSettings, LinearSettings
from arcwise.learning.settings import ParserSettings
from arcwise.mst.search import DecoderName
from arcwise.system.settings import Count, Positive


class PrunerSettings(LinearSettings, frozen=True):
    epochs: Count
    rate: Positive
    most_heads: Count
    threshold: Positive
    training_threshold: Positive


class Settings(ParserSettings, frozen=True):
    order: Literal[1, 2, 3]
    decoder: Literal["auto"] | DecoderName
    global_parts: bool
    iterations: Literal["auto"] | Count
    temperature: Annotated[float, msgspec.Meta(ge=1e-3, le=1e3)]
    time_limit: Positive
    unique_labels: Literal["auto"] | list[str]
    largest_step: Positive
    k_best: Annotated[int, msgspec.Meta(ge=1, le=100)]
    punctuation_loss: bool
    minibatch: Count
    calibrate: bool
    pruner: PrunerSettings
    arcs: LinearSettings
    siblings: LinearSettings
    grandparents: LinearSettings
    crossings: LinearSettings
    grand_siblings: LinearSettings
    tri_siblings: LinearSettings
    all_siblings: LinearSettings
    adjacent_heads: LinearSettings
    valencies: LinearSettings
    sequences: LinearSettings
    labels: ClassifierSettings
