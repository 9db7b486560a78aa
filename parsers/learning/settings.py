"""Settings that several kinds of stage have. docs/parsers.md explains them."""

from typing import Annotated, Literal

from msgspec import Meta

from arcwise.system.settings import Count, Dropout, Settings

type WordDropout = Annotated[float, Meta(ge=0, le=100)]


class TreeSettings(Settings, frozen=True):
    epochs: Count
    single_root: Literal["auto"] | bool


class ParserSettings(TreeSettings, frozen=True):
    column_dropout: Dropout
    guide_dropout: Dropout
    word_dropout: WordDropout
