"""Whether a lemma has its form's capitals. It keeps them, unless training shows that such words do not."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from arcwise.tagger.lemmas import LONGEST_EDITED
from arcwise.treebank import Strings

LOWER, CAPITAL, ALL_CAPITALS, MIXED, ADDRESS = range(N_CASINGS := 5)
KEPT_UNSEEN = (0.5, 0.5, 0.5, 3, 10)  # for each casing, the uses that it takes to overrule keeping


def _kept(form: str, lemma: str) -> str:
    if lemma == form.lower():
        return form
    size = next(
        (size for size in range(min(len(form), LONGEST_EDITED), 0, -1) if lemma.startswith(form[:size].lower())), 0
    )
    return form[:size] + lemma[len(form[:size].lower()) :]


# From a form and its lemma in lower case.
RECASINGS: tuple[Callable[[str, str], str], ...] = (_kept, lambda _, lemma: lemma, lambda _, lemma: lemma.capitalize())
SHAPE = (N_CASINGS, 2, len(RECASINGS))  # of a tag's counts; the second is whether the word starts a sentence


def casing_of(form: str) -> int:
    if form == form.lower():
        return LOWER
    if "/" in form or "@" in form:
        return ADDRESS
    return CAPITAL if form == form.capitalize() else ALL_CAPITALS if form == form.upper() else MIXED


def count_cases(forms: Strings, lemmas: Strings, tags: Strings, is_first: NDArray[np.bool_]) -> NDArray[np.int32]:
    """[tag, *SHAPE]: how often each recasing is right."""
    counts = np.zeros((len(tags.names), *SHAPE), np.int32)
    columns = np.stack([forms.codes, lemmas.codes, tags.codes, is_first], axis=1)
    for form_code, lemma_code, tag, starts in np.unique(columns, axis=0).tolist():
        form, lemma = forms.names[form_code], lemmas.names[lemma_code]
        counts[tag, casing_of(form), starts] += [recase(form, lemma.lower()) == lemma for recase in RECASINGS]
    return counts


def usual_cases(counts: NDArray[np.int32]) -> NDArray[np.intp]:
    """[tag, casing, is the word first?]: a recasing. A last row is for words without a tag."""
    counts = np.pad(counts, ((0, 1), (0, 0), (0, 0), (0, 0)))
    anywhere, of_all_tags = counts.sum(axis=2, keepdims=True), counts.sum(axis=0)
    weights = (
        counts
        + anywhere / (anywhere.max(axis=3, keepdims=True) + 1)
        + of_all_tags / (of_all_tags.max(axis=2, keepdims=True) + 5)
    )
    weights[..., 0] += np.array(KEPT_UNSEEN)[:, None]
    usual: NDArray[np.intp] = weights.argmax(axis=3)
    return usual
