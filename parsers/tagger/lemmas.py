"""Lemmas as edits of their forms. A rule is text, `CASE\\tFRONT\\tNEW FRONT\\tEND\\tNEW END`, so it can be a label."""

from collections.abc import Callable
from difflib import SequenceMatcher
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.words import hash_texts
from arcwise.tagger.dictionary import Dictionary, distinct_pairs
from arcwise.treebank import Batch, Field, Strings, checked_cells

LONGEST_EDITED = 64  # characters; a longer lemma replaces its form whole
CURLY = "\N{RIGHT SINGLE QUOTATION MARK}"

_CASES: dict[str, Callable[[str], str]] = {"keep": str, "lower": str.lower, "capital": str.capitalize}


def find_rule(form: str, lemma: str) -> str:
    """Changes the case, keeps the longest stretch that the form then shares with the lemma, and replaces the rest."""
    case = "lower" if lemma == lemma.lower() else "capital" if lemma == lemma.capitalize() else "keep"
    form = _CASES[case](form)
    start = lemma_start = size = 0
    if form.startswith(lemma) or lemma.startswith(form):
        size = min(len(form), len(lemma))
    elif max(len(form), len(lemma)) <= LONGEST_EDITED:
        start, lemma_start, size = SequenceMatcher(None, form, lemma, autojunk=False).find_longest_match()
    return "\t".join([case, form[:start], lemma[:lemma_start], form[start + size :], lemma[lemma_start + size :]])


@lru_cache(1 << 16)
def apply_rule(form: str, rule: str) -> str:
    """A rule that does not fit only changes the case."""
    case, front, new_front, end, new_end = rule.split("\t")
    form = _CASES[case](form)
    if len(form) < len(front) + len(end) or not (form.startswith(front) and form.endswith(end)):
        return form
    return new_front + form[len(front) : len(form) - len(end)] + new_end or form


def check_rules(rules: list[str]) -> None:
    for case, *parts in (checked_cells(rule.split("\t")) for rule in rules):
        if case not in _CASES or len(parts) != 4:
            raise ValueError("a lemma rule is malformed")


def find_rules(batch: Batch, *, ignores_case: bool = False) -> Strings:
    """Each word's rule; -1 where it has no lemma."""
    (form_codes, forms), (lemma_codes, lemmas) = batch.strings(Field.FORM), batch.strings(Field.LEMMA)
    lemmas = [lemma.lower() for lemma in lemmas] if ignores_case else lemmas
    form_of, lemma_of, pair_codes = distinct_pairs(form_codes, lemma_codes)
    rules: dict[str, int] = {}
    codes = [
        -1 if lemmas[lemma] == "_" else rules.setdefault(find_rule(forms[form], lemmas[lemma]), len(rules))
        for form, lemma in zip(form_of, lemma_of, strict=True)
    ]
    return Strings(np.array(codes, np.int32)[pair_codes], list(rules))


def apply_rules(forms: Strings, rules: Strings) -> Strings:
    form_of, rule_of, codes = distinct_pairs(forms.codes, rules.codes)
    return Strings(
        codes,
        [*map(apply_rule, map(forms.names.__getitem__, form_of), map(rules.names.__getitem__, rule_of), strict=True)],
    )


def usual_rules(forms: Strings, tags: Strings, rules: NDArray[np.int32]) -> Dictionary:
    """For each form and tag in the training data, which spares the classifier the irregular words."""
    entries = np.stack([lemma_keys(forms, tags), rules.astype(np.uint64)], axis=1)[rules >= 0]
    entries, counts = np.unique(entries, axis=0, return_counts=True)
    return Dictionary.of(*entries[np.argsort(-counts, kind="stable")].T)


def look_up_rules(
    dictionary: Dictionary, forms: Strings, tags: Strings, defaults: NDArray[np.int32] | int = -1
) -> tuple[Strings, NDArray[np.int32]]:
    """The forms to apply the rules to. One that is known only with a straight apostrophe is taken so."""
    rules = dictionary.look_up(lemma_keys(forms, tags), -1)
    if CURLY in "".join(forms.names):
        curly = [code for code, name in enumerate(forms.names) if CURLY in name]
        words = np.flatnonzero(np.isin(forms.codes, curly) & (rules < 0))
        names = [forms.names[code].replace(CURLY, "'") for code in curly]
        straight = Strings(np.searchsorted(curly, forms.codes[words]).astype(np.int32), names)
        rules[words] = dictionary.look_up(lemma_keys(straight, Strings(tags.codes[words], tags.names)), rules[words])
        codes = forms.codes.copy()
        codes[words] = np.where(rules[words] < 0, codes[words], straight.codes + len(forms.names))
        forms = Strings(codes, [*forms.names, *names])
    return forms, np.where(rules < 0, defaults, rules)


def lemma_keys(forms: Strings, tags: Strings) -> NDArray[np.uint64]:
    form_hashes, tag_hashes = (hash_texts(names).astype(np.uint64)[codes] for codes, names in (forms, tags))
    keys: NDArray[np.uint64] = form_hashes << np.uint64(32) | tag_hashes
    return keys
