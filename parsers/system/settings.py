"""What every stage's settings are made of. Their values are in the presets."""

from typing import Annotated

from msgspec import Meta, Struct

type Count = Annotated[int, Meta(ge=1, le=100_000)]
type Positive = Annotated[float, Meta(gt=0, le=1e6)]
type Probability = Annotated[float, Meta(ge=0, le=1)]
type Dropout = Annotated[float, Meta(ge=0, le=0.9)]


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    pass
