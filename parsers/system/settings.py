"""What every stage's settings are made of. Their values are in the presets."""

from typing import Annotated

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=1, le=100_000)]
Positive = Annotated[float, Meta(gt=0, le=1e6)]
Probability = Annotated[float, Meta(ge=0, le=1)]
Dropout = Annotated[float, Meta(ge=0, le=0.9)]


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    pass
