"""Rules that turn a token into several words."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from arcwise._core.prose.tokens import Affixes
from arcwise._core.prose.units import FOLDED, Units
from arcwise._core.scoring.words import hash_text

STEM = "\n"  # which no word can hold
FEWEST_STEMS = 3  # that a rule must be seen with, before it is tried on others
LEAST_SHARE = 0.03  # of the forms that it fits, that it must hold for


class Rule(NamedTuple):
    """Both have STEM once, for the part that may be anything, or neither has it."""

    form: str
    words: tuple[str, ...]

    @property
    def only_cuts(self) -> bool:
        return "".join(self.words) == self.form


def _read(text: bytes) -> Units:
    return Units(text, np.array([len(text)], np.int32))


def _clusters(text: str) -> list[str]:
    if text.isascii() and text.isprintable():
        return list(text)
    starts = dict.fromkeys(_read(data := text.encode(errors="surrogateescape")).starts.tolist())
    return [data[a:b].decode(errors="surrogateescape") for a, b in pairwise(starts)]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text.translate(FOLDED).lower())


def _generalised(rule: Rule) -> tuple[Rule, str]:
    """The rule with its longest stretch that stays as it is taken for the stem, and that stem."""
    form = _clusters(rule.form)
    words = [_clusters(word) for word in rule.words]
    matches = [SequenceMatcher(None, form, word, autojunk=False).find_longest_match() for word in words]
    sizes = [match.size for match in matches]
    if rule.only_cuts:  # a clitic with an apostrophe or hyphen may be the longer word
        sizes = [size if word.isalnum() else 0 for size, word in zip(sizes, rule.words, strict=True)]
        starts = list(accumulate(map(len, words), initial=0))
        matches = [match._replace(a=start) for match, start in zip(matches, starts, strict=False)]
    place = sizes.index(max(sizes))
    (a, b, size), word = matches[place], words[place]
    if size in (0, len(form)):
        return rule, ""
    host = "".join([*word[:b], STEM, *word[b + size :]])
    general = Rule("".join([*form[:a], STEM, *form[a + size :]]), (*rule.words[:place], host, *rule.words[place + 1 :]))
    return general, "".join(form[a : a + size])


def collect_rules(tokens: Iterable[tuple[str, tuple[str, ...]]]) -> list[Rule]:
    """Enough rules for all these (form, words), where a plain token has no words."""
    distinct = set(tokens)
    examples = sorted({Rule(_folded(form), tuple(map(_folded, words))) for form, words in distinct if words})
    forms = {_folded(form) for form, _ in distinct} if examples else ()
    general = [_generalised(example) for example in examples]
    stems = defaultdict(set)
    for rule, stem in general:
        stems[rule].add(stem)

    @cache
    def is_productive(rule: Rule) -> bool:
        head, _, tail = rule.form.partition(STEM)
        n_stems = len(stems[rule])
        return n_stems >= FEWEST_STEMS and n_stems >= LEAST_SHARE * sum(
            form.startswith(head) and form.endswith(tail) for form in forms
        )

    return sorted({rule if is_productive(rule) else own for own, (rule, _) in zip(examples, general, strict=True)})


def affixes_of(rules: Sequence[Rule]) -> Affixes:
    rows = []
    for rule in rules:
        host = next((word for word in rule.words if STEM in word), rule.words[0])
        head, *others = (
            _read(part.encode()).measure() for own in (rule.form, host) for part in own.partition(STEM)[::2]
        )
        rows.append((hash_text("\t".join([rule.form, *rule.words])), head if STEM in host else (-1, head[1]), *others))
    return Affixes(rows)


@lru_cache(1 << 14)
def expand(token: bytes, rule: Rule) -> bytes:
    """The words of a token that the rule fits, each with a tab after it. What is only cut is copied from the token."""
    form = " ".join(token.decode(errors="surrogateescape").split())
    clusters, (head, _, tail) = _clusters(form), rule.form.partition(STEM)
    stem = clusters[len(_clusters(head)) : len(clusters) - len(_clusters(tail))]
    sizes = [sum(len(_clusters(part)) for part in word.split(STEM)) + len(stem) * (STEM in word) for word in rule.words]
    words = ["".join(clusters[a:b]).strip() for a, b in pairwise(accumulate(sizes, initial=0))]
    if not (rule.only_cuts and sum(sizes) == len(clusters) and all(words)):
        words = [word.replace(STEM, "".join(stem).lower() if head else "".join(stem)).strip() for word in rule.words]
        if len(form) > 1 and form.isupper():
            words = [word.upper() for word in words]
        elif form[0].isupper():
            words[0] = words[0][:1].upper() + words[0][1:]
    return "".join(f"{word or '_'}\t" for word in words).encode(errors="surrogateescape")


def gives(token: bytes, rule: Rule, words: Sequence[str]) -> bool:
    return _folded(expand(token, rule).decode()) == _folded("\t".join([*words, ""]))
