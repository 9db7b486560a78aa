"""Which cells a stage that tags must fill, and which are given."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from arcwise._core.text.writer import UNCHANGED
from arcwise.pipeline.doc import Doc
from arcwise.pipeline.stage import Request
from arcwise.treebank import Field, Strings
from arcwise.treebank.coverage import is_empty

PRETAGGED = "pretagged words"  # in `Doc.counts`

type Tags = Mapping[Field, Strings]


def given_cells(doc: Doc, fields: Collection[Field], request: Request) -> dict[Field, Strings]:
    """The columns that have any, with -1 for the empty ones.

    `_` is a given FEATS if the word has all its other cells, in a sentence where some word has FEATS.
    """
    columns = {} if request.retag else {field: doc.strings(field) for field in fields}
    is_given = {field: ~is_empty(column) for field, column in columns.items()}
    if Field.FEATS in columns and is_given[Field.FEATS].any():
        starts = doc.batch.starts
        has_any = np.repeat(np.logical_or.reduceat(is_given[Field.FEATS], starts[:-1]), np.diff(starts))
        is_given[Field.FEATS] |= np.all(
            [has_any, *(is_given[field] for field in fields if field != Field.FEATS)], axis=0
        )
    return {
        field: Strings(np.where(is_given[field], codes, -1), names)
        for field, (codes, names) in columns.items()
        if is_given[field].any()
    }


def has_gaps(doc: Doc, fields: Collection[Field], given: Tags) -> NDArray[np.bool_]:
    """For each sentence."""
    if len(given) < len(fields):
        return np.ones(doc.batch.n_sentences, bool)
    return np.logical_or.reduceat(np.any([codes < 0 for codes, _ in given.values()], axis=0), doc.batch.starts[:-1])


def fill(doc: Doc, tags: Tags, given: Tags) -> Doc:
    filled = dict(doc.tags)
    for field, (codes, names) in tags.items():
        if field in given:
            earlier = filled.get(field, Strings(np.full_like(codes, UNCHANGED), []))
            codes = np.where(given[field].codes < 0, codes + len(earlier.names), earlier.codes)
            names = [*earlier.names, *names]
        filled[field] = Strings(codes, names)
    pretagged = [given[field].codes >= 0 for field in (Field.UPOS, Field.XPOS) if field in given]
    return replace(doc, tags=filled).counted({PRETAGGED: int(np.any(pretagged, axis=0).sum())})
