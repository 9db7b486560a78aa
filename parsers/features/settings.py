"""The settings of a linear model."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from arcwise.features.compiler import compile_templates
from arcwise.features.layout import Layout
from arcwise.features.lexicon import Lexicon
from arcwise.features.scopes import Scope
from arcwise.features.templates import include_sets
from arcwise.system.settings import Dropout, Positive, Settings

type Margin = Annotated[float, Meta(ge=0, le=1e6)]


class TableSettings(Settings, frozen=True):
    features: list[str]
    dropout: Dropout
    weights_per_word: Positive
    max_bits: Annotated[int, Meta(ge=10, le=30)]

    def templates(self, n_guides: int) -> list[str]:
        numbers, guided = range(1, n_guides + 1), getattr(self, "guided", ())
        return self.features + [text.replace("guide_", f"guide{number}_") for number in numbers for text in guided]


class ChoiceSettings(TableSettings, frozen=True):
    margin: Margin
    shortcut: list[str]
    shortcut_errors: Annotated[float, Meta(ge=0, le=0.5)]


class LinearSettings(TableSettings, frozen=True):
    guided: list[str]  # more templates for each guide of a stack


class ClassifierSettings(ChoiceSettings, frozen=True):
    guided: list[str]


def spell_out_features[S: Settings](
    settings: S, scopes: Mapping[str, Scope], guide_counts: tuple[int, ...] = (0, 1)
) -> S:
    """Replaces the names of feature sets by their templates in each named part, and refuses a bad template."""
    parts = {}
    for name, scope in scopes.items():
        part = getattr(settings, name)
        lists = [key for key in ("features", "guided", "shortcut") if key in part.__struct_fields__]
        parts[name] = replace(part, **{key: include_sets(getattr(part, key)) for key in lists})
        for n_guides in guide_counts:
            templates = parts[name].templates(n_guides) + getattr(parts[name], "shortcut", [])
            compile_templates(templates, scope, Layout(Lexicon.blank(n_guides)))
    return replace(settings, **parts)
