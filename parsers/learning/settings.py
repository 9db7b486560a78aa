"""Settings that several parsers have. Their values are in the presets, and docs/configuration.md explains them."""

from collections.abc import Mapping
from typing import Annotated, Literal, TypeVar

from msgspec import Meta, Struct
from msgspec.structs import replace

from arcwise.features.compiler import compile_templates
from arcwise.features.lexicon import Lexicon
from arcwise.features.scopes import Scope
from arcwise.features.templates import include_sets

Count = Annotated[int, Meta(ge=1, le=100_000)]
Positive = Annotated[float, Meta(gt=0, le=1e6)]
Probability = Annotated[float, Meta(ge=0, le=1)]
Dropout = Annotated[float, Meta(ge=0, le=0.9)]


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class LinearSettings(Settings, frozen=True):
    features: list[str]
    guided: list[str]  # more templates for each guide of a stack
    dropout: Dropout
    weights_per_word: Positive
    max_bits: Annotated[int, Meta(ge=10, le=30)]

    def templates(self, n_guides: int) -> list[str]:
        numbers = range(1, n_guides + 1)
        return self.features + [text.replace("guide_", f"guide{number}_") for number in numbers for text in self.guided]


class ClassifierSettings(LinearSettings, frozen=True):
    margin: Annotated[float, Meta(ge=0, le=1e6)]


class DataSettings(Settings, frozen=True):
    epochs: Count
    column_dropout: Dropout
    guide_dropout: Dropout
    word_dropout: Annotated[float, Meta(ge=0, le=100)]


class ParserSettings(DataSettings, frozen=True):
    single_root: Literal["auto"] | bool


S = TypeVar("S", bound=Settings)


def spell_out_features(settings: S, scopes: Mapping[str, Scope]) -> S:
    """Replaces the names of feature sets by their templates in each named part, and refuses a bad template."""
    parts = {}
    for name, scope in scopes.items():
        part = getattr(settings, name)
        parts[name] = replace(part, features=include_sets(part.features), guided=include_sets(part.guided))
        for n_guides in range(2):
            compile_templates(parts[name].templates(n_guides), scope, Lexicon.blank(n_guides))
    return replace(settings, **parts)
