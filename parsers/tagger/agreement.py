"""Keeps a word's cells in agreement, by penalties on the values that training never saw together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arcwise.tagger.dictionary import distinct_pairs

PENALTY = -100  # beyond any difference of scores, yet leaves the best of a choice in which nothing agrees

type Penalties = NDArray[np.int8]  # [code, value]; the last row, for the code -1, has none
type Condition = tuple[NDArray[np.integer], Penalties]  # with each word's code


def seen_pairs(first: NDArray[np.int32], second: NDArray[np.int32], old: NDArray[np.int32] | None) -> NDArray[np.int32]:
    """[pair, 2], of the words that have both codes."""
    is_known = (first >= 0) & (second >= 0)
    pairs = np.array(distinct_pairs(first[is_known], second[is_known])[:2], np.int32).T
    return np.ascontiguousarray(pairs if old is None else np.unique(np.vstack([old, pairs]), axis=0))


def penalties(pairs: NDArray[np.int32], n_codes: int, n_values: int) -> Penalties:
    """A value that was never seen with any code agrees with all."""
    if ((pairs < 0) | (pairs >= (n_codes, n_values))).any():
        raise ValueError("a pair of tags is impossible")
    table = np.zeros((n_codes + 1, n_values), np.int8)
    table[:-1, np.unique(pairs[:, 1])] = PENALTY
    table[pairs[:, 0], pairs[:, 1]] = 0
    return table


def penalty_rows(conditions: Sequence[Condition], words: slice | NDArray[np.integer]) -> NDArray[np.int16]:
    """[word, value], summed over the conditions."""
    rows: NDArray[np.int16] = np.add.reduce([table[codes[words]] for codes, table in conditions], dtype=np.int16)
    return rows
