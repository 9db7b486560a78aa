"""The two official ways to score a parse, and the classes of words, labels and features that they use."""

import re
import unicodedata
from enum import StrEnum

from arcwise.errors import UsageError

CONTENT_LABELS = frozenset(
    re.findall(
        r"\w+",
        "acl advcl advmod amod appos ccomp compound conj csubj dep discourse dislocated expl fixed flat goeswith iobj "
        "list nmod nsubj nummod obj obl orphan parataxis reparandum root vocative xcomp",
    )
)
FUNCTION_LABELS = frozenset({"aux", "case", "cc", "clf", "cop", "det", "mark"})
UNIVERSAL_LABELS = CONTENT_LABELS | FUNCTION_LABELS | {"punct"}
UNIVERSAL_FEATURES = frozenset(
    re.findall(
        r"\w+",
        "Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood Number NumType Person Polarity Polite "
        "Poss PronType Reflex Tense VerbForm Voice",
    )
)


class Scheme(StrEnum):
    UD = "ud"  # CoNLL 2018: every word counts, label subtypes do not, and tokenisations may differ
    CONLLX = "conllx"  # CoNLL-X: punctuation does not count, labels count whole, and the words must be the same


def choose_scheme(name: str | None, gold_file: str) -> Scheme:
    if name is None:
        is_conllx = re.search(r"\.conllx?(\.(gz|bz2|xz|zst))?$", gold_file, re.IGNORECASE)
        return Scheme.CONLLX if is_conllx else Scheme.UD
    try:
        return Scheme(name)
    except ValueError:
        raise UsageError(f"unknown scheme {name!r}; use {' or '.join(Scheme)}") from None


def without_subtype(label: str) -> str:
    return label.partition(":")[0]


def universal_features(feats: str) -> str:
    return "|".join(sorted(pair for pair in feats.split("|") if pair.partition("=")[0] in UNIVERSAL_FEATURES))


def is_punctuation(form: str) -> bool:
    return not form.isalnum() and all(unicodedata.category(character)[0] == "P" for character in form)


def without_spaces(form: str) -> str:
    """Whether a space lies inside a token or between two is a matter of tokenisation, so it is not part of the text."""
    if form.isalnum():
        return form
    return "".join(character for character in form if unicodedata.category(character) != "Zs")
