"""Puts predicted tags into a batch."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scanner import scan
from arcwise._core.writer import UNCHANGED
from arcwise.treebank import Batch, Column, Field, Strings, render
from arcwise.treebank.coverage import is_empty


def with_columns(batch: Batch, columns: Mapping[Field, Column]) -> Batch:
    """The same sentences with other cells. Positions in messages must still come from the original."""
    text = render(batch, columns, keep_deps=True)
    return scan(text, ", ".join(batch.files), 1, skip_invalid=True, encoding="utf-8")


def find_untagged(batch: Batch) -> NDArray[np.bool_]:
    return is_empty(batch, Field.UPOS) & is_empty(batch, Field.XPOS)


def fill_tags(batch: Batch, tags: Mapping[Field, Strings], *, retag: bool) -> Batch:
    """Fills the empty cells of the words that have neither UPOS nor XPOS or, to retag, replaces every cell."""
    if retag:
        return with_columns(batch, tags)
    untagged = find_untagged(batch)
    columns = {
        field: Strings(np.where(untagged & is_empty(batch, field), codes, UNCHANGED), names)
        for field, (codes, names) in tags.items()
    }
    return with_columns(batch, columns)
