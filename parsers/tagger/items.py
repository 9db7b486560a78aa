"""The items of a pass's values, such as `Case=Gen`. Each has weights, and a value's score is the sum of its items'."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.item_sums import MOST_ITEMS
from arcwise._core.scoring.labeller import FEWEST_OUTPUTS
from arcwise.tagger.dictionary import distinct_pairs
from arcwise.treebank import Field, Strings

FEWEST_WHOLE = 48  # frequent pairs of a tag and a value are items too, for what their parts do not tell
FEWEST_USES = 10  # of such a pair
MOST_PLACES = 20  # of a positional tag


def items_of(field: Field, value: str) -> list[str]:
    """An XPOS without bars is taken for a positional tag."""
    if field == Field.FEATS or "|" in value:
        return value.split("|")
    return [f"{place}={letter}" for place, letter in enumerate(value[:MOST_PLACES])]


def choose_items(field: Field, rows: NDArray[np.int32], gold: Strings, old: Sequence[str]) -> list[str]:
    """The old ones, and the most frequent new ones, up to a whole row of weights."""
    known = gold.codes >= 0
    row_of, value_of, pairs = distinct_pairs(rows[known], gold.codes[known])
    parts, wholes = Counter[str](), Counter[str]()
    for row, value, count in zip(row_of, value_of, np.bincount(pairs).tolist(), strict=True):
        parts.update(dict.fromkeys(items_of(field, gold.names[value]), count))
        wholes[_whole(row, gold.names[value])] = count
    items = list(dict.fromkeys([*old, *(item for item, _ in parts.most_common(MOST_ITEMS - FEWEST_WHOLE))]))
    room = min(-(-(len(items) + FEWEST_WHOLE * (not old)) // FEWEST_OUTPUTS) * FEWEST_OUTPUTS, MOST_ITEMS)
    return list(dict.fromkeys([*items, *(item for item, n in wholes.most_common() if n >= FEWEST_USES)]))[:room]


def group_items(field: Field, values: list[str], choices: NDArray[np.int32], items: list[str]) -> list[list[list[int]]]:
    """For `ItemSums`: of each row of choices, each value's items."""
    places = {item: place for place, item in enumerate(items)}

    def places_of(row: int, value: str) -> list[int]:
        return [places[item] for item in (*items_of(field, value), _whole(row, value)) if item in places]

    rows = enumerate(choices.tolist() if items else [])
    return [[places_of(row, values[value]) for value in dict.fromkeys(own)] for row, own in rows]


def _whole(row: int, value: str) -> str:
    return f"{row}\t{value}"
