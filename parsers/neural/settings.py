"""Settings that all neural parsers have. docs/neural.md explains them."""

from typing import Annotated, Literal

from msgspec import Meta

from arcwise.learning.settings import Count, Dropout, ParserSettings, Positive, Settings

Width = Annotated[int, Meta(ge=8, le=2048)]


class NetworkSettings(Settings, frozen=True):
    embedding: Width
    hidden: Width  # in each direction
    layers: Annotated[int, Meta(ge=1, le=8)]
    input_dropout: Dropout  # of whole embeddings
    dropout: Dropout
    vectors: str | None  # a text file of pretrained word vectors
    most_vectors: Annotated[int, Meta(ge=1)]


class DescentSettings(ParserSettings, frozen=True):
    device: str
    rate: Positive
    weight_decay: Annotated[float, Meta(ge=0, le=10)]
    updates: Count  # in each epoch


class NeuralSettings(DescentSettings, frozen=True):
    network: NetworkSettings


class GraphScorerSettings(Settings, frozen=True):
    arcs: Width
    labels: Width
    dropout: Dropout
    smoothing: Dropout
    most_heads: Count
    threshold: Positive


class GraphSettings(DescentSettings, frozen=True):
    decoder: Literal["chu-liu-edmonds", "eisner"]
    calibrate: bool
    scorer: GraphScorerSettings
