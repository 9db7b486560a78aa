"""Which passes a tagger gets, and what each chooses among."""

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.labeller import FEWEST_OUTPUTS
from arcwise.errors import DataError
from arcwise.features import Layout, Linear, scopes
from arcwise.features.settings import ChoiceSettings
from arcwise.learning import Job
from arcwise.pipeline.filling import Tags
from arcwise.syntax.label_set import MOST_LABELS
from arcwise.syntax.linear_labeller import LabelModel
from arcwise.tagger.dictionary import distinct_pairs
from arcwise.tagger.items import choose_items, group_items
from arcwise.tagger.passes import TAGGED_FIELDS, Pass, distinct_rows
from arcwise.treebank import Field, Strings

MOST_JOINT_TAGS = 128  # up to this many pairs of UPOS and XPOS are chosen together


def read_values(given: Tags, fields: list[Field], old_values: list[str]) -> Strings:
    """Each word's value for a pass; -1 where a column lacks it, unless no whole value has the word's other tag."""
    parts = [given[field] for field in fields]
    rows, codes = distinct_rows([part.codes for part in parts])
    cells = [[part.names[code] if code >= 0 else None for part, code in zip(parts, row, strict=True)] for row in rows]
    whole = [row for row in cells if None not in row] + [value.split("\t") for value in old_values]
    seen = {item for row in whole for item in enumerate(row)}
    values = [
        "\t".join(cell or "_" for cell in row)
        if None not in row or any(item[1] is not None and item not in seen for item in enumerate(row))
        else None
        for row in cells
    ]
    places = {value: code for code, value in enumerate(dict.fromkeys([*old_values, *filter(None, values)]))}
    return Strings(np.array([places[value] if value else -1 for value in values], np.int32)[codes], list(places))


def plan_passes(given: Tags, job: Job) -> list[list[Field]]:
    present = [field for field in TAGGED_FIELDS[:-1] if given[field].codes.max() >= 0]
    tags = [field for field in present if field.name.endswith("POS")]
    if not tags:
        raise DataError("a tagger learns from UPOS or XPOS, and both are empty", file=", ".join(job.train.batch.files))
    pairs = [value.split("\t") for value in read_values(given, tags, []).names]
    are_paired = any("_" not in pair for pair in pairs)  # not if one file has each column
    n_joint = len(tags) if are_paired and len(pairs) <= MOST_JOINT_TAGS else 1
    return [present[:n_joint], *([field] for field in present[n_joint:])]


def new_pass(
    fields: list[Field],
    rows: Strings,
    gold: Strings,
    part: ChoiceSettings,
    layout: Layout,
    old: Pass | None,
    *,
    has_items: bool,
) -> tuple[Pass, NDArray[np.int32]]:
    """With each word's rank."""
    choices, ranks = _rank_values(rows, gold, old)
    names, values = [str(rank) for rank in range(choices.shape[1])], list(gold.names)
    items = choose_items(fields[0], rows.codes, gold, old.items if old else []) if has_items else []
    width = max(len(items or names), FEWEST_OUTPUTS)
    linear = Linear.untrained(part, scopes.TAG, layout, width, len(ranks), old.model.linear if old else None)
    allowed, groups = [True] * len(names), group_items(fields[0], values, choices, items)
    return Pass(
        fields, values, choices, LabelModel(names, allowed, allowed, linear, part.margin, groups), items=items
    ), ranks


def _rank_values(first: Strings, gold: Strings, old: Pass | None) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """A pass's choices, old ones and then by frequency, and the rank of each word's; -1 if it is too rare."""
    known = gold.codes >= 0
    rows, values, pair_codes = distinct_pairs(first.codes[known], gold.codes[known])
    by_row: list[list[int]] = [[] for _ in first.names]
    for row, old_choices in enumerate(old.choices.tolist() if old else []):
        by_row[row] = list(dict.fromkeys(old_choices))
    pair_ranks = np.zeros(len(rows), np.int32)
    for pair in np.argsort(-np.bincount(pair_codes), kind="stable").tolist():
        if values[pair] not in by_row[rows[pair]]:
            by_row[rows[pair]].append(values[pair])
        pair_ranks[pair] = by_row[rows[pair]].index(values[pair])
    width = min(max(map(len, by_row)), MOST_LABELS)
    ranks = np.full(len(known), -1, np.int32)
    ranks[known] = np.where(pair_ranks < width, pair_ranks, -1)[pair_codes]
    return np.array([(row + (row[:1] or [0]) * width)[:width] for row in by_row], np.int32), ranks
