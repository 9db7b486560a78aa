"""Scores on dev data, as `evaluate` would give them."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from arcwise.evaluation.schemes import Scheme, choose_scheme, is_punctuation, without_subtype
from arcwise.treebank import Batch, Field, Parse, Strings, Trees
from arcwise.treebank.coverage import is_annotated, is_empty


def find_punctuation(batch: Batch) -> NDArray[np.bool_]:
    codes, forms = batch.strings(Field.FORM)
    return np.array([is_punctuation(form) for form in forms])[codes]


def attachment_scores(gold: Trees, parse: Parse | Trees) -> dict[str, float]:
    names, counted = [*gold.label_names, *parse.label_names], (gold.heads >= 0) & (gold.labels >= 0)
    if choose_scheme(None, gold.batch.files[0]) is Scheme.UD:
        names = [without_subtype(name) for name in names]
    else:
        counted &= ~find_punctuation(gold.batch)
    codes = np.unique(names, return_inverse=True)[1]
    attached = gold.heads == parse.heads
    labelled = attached & (codes[gold.labels] == codes[len(gold.label_names) + parse.labels])
    n_counted = max(int(counted.sum()), 1)
    return {
        "UAS": 100 * int(attached[counted].sum()) / n_counted,
        "LAS": 100 * int(labelled[counted].sum()) / n_counted,
    }


def annotation(batch: Batch, field: Field) -> Strings:
    """A column, with -1 where it says nothing. `_` can be a word's FEATS or XPOS, but never its UPOS or LEMMA."""
    column = Strings(*batch.strings(field))
    is_known = is_annotated(batch, column) if field in (Field.FEATS, Field.XPOS) else ~is_empty(column)
    return Strings(np.where(is_known, column.codes, -1), column.names)


def tag_scores(gold: Batch, tags: Mapping[Field, Strings]) -> dict[str, float]:
    """Of each column, where the gold data has it."""
    figures = {}
    for field, chosen in tags.items():
        codes, names = annotation(gold, field)
        if (known := codes >= 0).any():
            is_right = np.array(names, object)[codes[known]] == np.array(chosen.names, object)[chosen.codes[known]]
            figures[field.name] = 100 * float(is_right.mean())
    return figures
