"""Look-ups for a whole column of words at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.hash_index import HashIndex
from arcwise.system.storage import Component


def distinct_pairs(
    first: NDArray[np.int32], second: NDArray[np.int32]
) -> tuple[list[int], list[int], NDArray[np.int32]]:
    """The two halves of each distinct pair of codes, and each word's pair."""
    pairs, codes = np.unique(first.astype(np.int64) << 32 | second, return_inverse=True)
    return (pairs >> 32).tolist(), (pairs & 0xFFFFFFFF).tolist(), codes.astype(np.int32)


@dataclass(frozen=True, eq=False)
class Dictionary:
    keys: NDArray[np.uint64]
    values: NDArray[np.int32]

    @classmethod
    def of(cls, keys: NDArray[np.uint64], values: NDArray[np.integer]) -> Self:
        """The first entry for a key wins."""
        keys, firsts = np.unique(keys, return_index=True)
        return cls(keys, values[firsts].astype(np.int32))

    @classmethod
    def load(cls, component: Component, n_values: int) -> Self:
        keys = component.array("keys", np.uint64, None)
        values = component.array("values", np.int32, len(keys))
        if not 0 <= values.min() <= values.max() < n_values:
            raise ValueError("the dictionary does not fit its values")
        return cls(keys, values)

    def component(self) -> Component:
        return Component("dictionary", arrays={"keys": self.keys, "values": self.values})

    def over(self, other: Dictionary | None) -> Self:
        """With the other's entries for the keys that this one lacks."""
        if other is None:
            return self
        return self.of(np.concatenate([self.keys, other.keys]), np.concatenate([self.values, other.values]))

    def look_up(self, keys: NDArray[np.uint64], defaults: NDArray[np.int32] | int) -> NDArray[np.int32]:
        places = self._index.find(keys)
        return np.where(places < 0, defaults, self.values[places])

    @cached_property
    def _index(self) -> HashIndex:
        return HashIndex(self.keys)
