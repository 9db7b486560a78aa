"""Lemmas from a dictionary, and for other words from the best-scored rule that fits."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.words import hash_text
from arcwise.system.storage import Component
from arcwise.tagger.agreement import PENALTY, Condition, Penalties, penalties, recoded, seen_pairs
from arcwise.tagger.dictionary import Dictionary, distinct_pairs
from arcwise.tagger.lemmas import apply_rules, check_rules, find_rules, look_up_rules, usual_rules
from arcwise.tagger.passes import distinct_rows
from arcwise.treebank import Batch, Field, Strings

RARE_USES = 10  # words that training saw more often say little about unknown ones
MOST_SCORED = 512  # rules
N_RIVALS = 3  # rules whose lemmas are looked for among the known ones
KNOWN_BONUS = 5.0  # in log odds

Score: TypeAlias = Callable[[NDArray[np.intp], Sequence[Condition]], Iterable[NDArray[np.float32]]]


@dataclass(frozen=True, eq=False)
class Lemmatiser:
    """`tags` are a word's columns of tags, the coarsest first."""

    rules: list[str]
    n_scored: int  # the first rules; the others are for the dictionary alone
    dictionary: Dictionary  # by form and all tags, and by form and first tag
    pairs: NDArray[np.int32]  # the first tags and the scored rules that training saw together
    known: NDArray[np.uint32]  # the sorted hashes of the lemmas

    @classmethod
    def collect(cls, batch: Batch, tags: Sequence[Strings], prior: Self | None) -> Self | None:
        found, forms = find_rules(batch), Strings(*batch.strings(Field.FORM))
        if not found.names:
            return prior
        is_taught = (found.codes >= 0) & _is_rare(forms)
        is_taught = is_taught if is_taught.any() else found.codes >= 0
        n_forms = np.bincount(distinct_pairs(found.codes[is_taught], forms.codes[is_taught])[0])
        usual = [found.names[code] for code in np.argsort(-n_forms, kind="stable")[: np.count_nonzero(n_forms)]]
        old_rules, n_old = (prior.rules, prior.n_scored) if prior else ([], 0)
        scored = list(dict.fromkeys([*old_rules[:n_old], *usual[:MOST_SCORED]]))
        rules = list(dict.fromkeys([*scored, *old_rules, *found.names]))
        codes = recoded(found, rules)
        dictionary = usual_rules(forms, _joined(tags), codes).over(usual_rules(forms, _joined(tags[:1]), codes))
        pairs = seen_pairs(tags[0].codes, np.where(codes < len(scored), codes, -1), prior.pairs if prior else None)
        known = _hashes(batch.strings(Field.LEMMA)[1])
        if prior:
            old = prior.dictionary
            dictionary = dictionary.over(Dictionary(old.keys, recoded(Strings(old.values, old_rules), rules)))
        return cls(rules, len(scored), dictionary, pairs, np.union1d(known, prior.known if prior else known))

    @classmethod
    def load(cls, component: Component) -> Self:
        rules, n_scored = component.get("rules", list[str]), component.get("n_scored", int)
        check_rules(rules)
        if not 0 < n_scored <= len(rules):
            raise ValueError("the lemma rules do not fit their weights")
        pairs = (
            component.array("pairs", np.int32, None, 2) if "pairs" in component.arrays else np.zeros((0, 2), np.int32)
        )
        dictionary = Dictionary.load(component.part("dictionary"), len(rules))
        return cls(rules, n_scored, dictionary, pairs, component.array("known", np.uint32, None))

    def component(self) -> Component:
        arrays = {"known": self.known, **({"pairs": self.pairs} if len(self.pairs) else {})}
        meta = {"rules": self.rules, "n_scored": self.n_scored}
        return Component("lemmatiser", meta, arrays, {"dictionary": self.dictionary.component()})

    def lesson(self, batch: Batch, first_tags: Strings) -> tuple[NDArray[np.int32], list[Condition]]:
        """Each word's rule, or -1 if there is nothing to learn from it; and the conditions on the choice."""
        forms = Strings(*batch.strings(Field.FORM))
        rules, conditions = recoded(find_rules(batch), self.rules[: self.n_scored]), self._conditions(forms, first_tags)
        is_allowed = np.all([table[codes, rules] == 0 for codes, table in conditions], axis=0)
        return np.where(_is_rare(forms) & is_allowed, rules, -1), conditions

    def choose(self, forms: Strings, tags: Sequence[Strings], score: Score) -> Strings:
        forms, rules = look_up_rules(self.dictionary, forms, _joined(tags), np.full_like(forms.codes, -1))
        lemmas = apply_rules(Strings(forms.codes[rules >= 0], forms.names), Strings(rules[rules >= 0], self.rules))
        codes, names = np.zeros_like(rules), list(lemmas.names)
        codes[rules >= 0] = lemmas.codes
        if len(words := np.flatnonzero(rules < 0)):
            rest, first_tags = _part(forms, words), Strings(tags[0].codes[words], tags[0].names)
            guessed = self._guess(rest, first_tags, lambda some, conditions: score(words[some], conditions))
            codes[words], names = guessed.codes + len(names), [*names, *guessed.names]
        return Strings(codes, names)

    def _guess(self, forms: Strings, first_tags: Strings, score: Score) -> Strings:
        """For words that training never saw with just these tags. It may have seen them otherwise, or in lower case."""
        forms, rules = look_up_rules(self.dictionary, forms, first_tags, np.full_like(forms.codes, -1))
        lowered = Strings(forms.codes, [name.lower() for name in forms.names])
        lowered, in_lower_case = look_up_rules(self.dictionary, lowered, first_tags, np.full_like(rules, -1))
        codes = np.where((rules < 0) & (in_lower_case >= 0), lowered.codes + len(forms.names), forms.codes)
        rules = np.where(rules < 0, in_lower_case, rules)
        if len(words := np.flatnonzero(rules < 0)):
            conditions = self._conditions(_part(forms, words), Strings(first_tags.codes[words], first_tags.names))
            rivals, odds = map(np.concatenate, zip(*map(_rivals, score(words, conditions)), strict=True))
            rows, ranks = np.nonzero((odds > -KNOWN_BONUS) & (odds[:, 1:2] > -KNOWN_BONUS))
            lemmas = apply_rules(Strings(codes[words[rows]], forms.names), Strings(rivals[rows, ranks], self.rules))
            hashes = _hashes(lemmas.names)
            is_known = self.known.take(self.known.searchsorted(hashes), mode="clip") == hashes
            odds[rows, ranks] += KNOWN_BONUS * is_known[lemmas.codes]
            rules[words] = rivals[np.arange(len(words)), odds.argmax(axis=1)]
        return apply_rules(Strings(codes, [*forms.names, *lowered.names]), Strings(rules, self.rules))

    def _conditions(self, forms: Strings, first_tags: Strings) -> list[Condition]:
        lowered = [name.lower() for name in forms.names]
        fronts, ends = self._edges
        return [
            (first_tags.codes, penalties(self.pairs, len(first_tags.names), self.n_scored)),
            (fronts.longest(lowered)[forms.codes], fronts.table),
            (ends.longest([name[::-1] for name in lowered])[forms.codes], ends.table),
        ]

    @cached_property
    def _edges(self) -> tuple["_Prefixes", "_Prefixes"]:
        parts = [rule.lower().split("\t") for rule in self.rules[: self.n_scored]]
        return _Prefixes([own[1] for own in parts]), _Prefixes([own[3][::-1] for own in parts])


class _Prefixes:
    """What each rule needs a form to start with. The longest of these that a form has tells all that it has."""

    def __init__(self, needs: Sequence[str]) -> None:
        self.codes = {prefix: code for code, prefix in enumerate(dict.fromkeys(["", *needs]))}
        self.partial = {prefix[:size] for prefix in self.codes for size in range(len(prefix) + 1)}
        has = np.zeros((len(self.codes), len(self.codes)), bool)
        for prefix, code in self.codes.items():
            has[code, [self.codes.get(prefix[:size], 0) for size in range(len(prefix) + 1)]] = True
        self.table: Penalties = np.where(has[:, [self.codes[own] for own in needs]], 0, PENALTY).astype(np.int8)

    def longest(self, forms: Sequence[str]) -> NDArray[np.int32]:
        found = []
        for form in forms:
            code, size = 0, 1
            while size <= len(form) and form[:size] in self.partial:
                code, size = self.codes.get(form[:size], code), size + 1
            found.append(code)
        return np.array(found, np.int32)


def _rivals(scores: NDArray[np.float32]) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Each word's best rules, and their log odds against the very best."""
    rules, odds = np.zeros((len(scores), N_RIVALS), np.int32), np.zeros((len(scores), N_RIVALS), np.float32)
    rows = np.arange(len(scores))
    for rank in range(N_RIVALS):
        rules[:, rank] = best = scores.argmax(axis=1)
        odds[:, rank], scores[rows, best] = scores[rows, best], 1e4 * PENALTY
    return rules, odds - odds[:, :1]


def _joined(tags: Sequence[Strings]) -> Strings:
    rows, codes = distinct_rows([own.codes for own in tags])
    cells = [np.array([*own.names, "_"], object)[column] for own, column in zip(tags, rows.T, strict=True)]
    return Strings(codes.astype(np.int32), list(map("\t".join, zip(*cells, strict=True))))


def _part(forms: Strings, words: NDArray[np.intp]) -> Strings:
    """With only the names that these words use."""
    used, codes = np.unique(forms.codes[words], return_inverse=True)
    return Strings(codes.astype(np.int32), [forms.names[code] for code in used.tolist()])


def _is_rare(forms: Strings) -> NDArray[np.bool_]:
    is_rare: NDArray[np.bool_] = (np.bincount(forms.codes) <= RARE_USES)[forms.codes]
    return is_rare


def _hashes(texts: Sequence[str]) -> NDArray[np.uint32]:
    return np.array([*map(hash_text, texts)], np.uint32)
