"""Lemmas from a dictionary, and for other words from the best-scored rule that fits."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.words import hash_texts
from arcwise.pipeline import Doc
from arcwise.system.storage import Component
from arcwise.tagger.agreement import PENALTY, Condition, Penalties
from arcwise.tagger.cases import RECASINGS, SHAPE, casing_of, count_cases, usual_cases
from arcwise.tagger.dictionary import Dictionary, distinct_pairs
from arcwise.tagger.lemmas import apply_rules, check_rules, find_rule, find_rules, look_up_rules, usual_rules
from arcwise.tagger.passes import distinct_rows
from arcwise.treebank import Batch, Field, Strings, recoded

RARE_USES = 10  # words that training saw more often say little about unknown ones
MOST_SCORED = 512  # rules
N_RIVALS = 5  # rules whose lemmas are looked for among the known ones
KNOWN_BONUS = 7.0  # in log odds
UNSEEN_COUNT = 0.05
UNCHANGED = find_rule("a", "a")  # always scored, so that some rule fits any form

type Score = Callable[[NDArray[np.intp], Sequence[Condition]], Iterable[NDArray[np.float32]]]


@dataclass(frozen=True, eq=False)
class Lemmatiser:
    """`tags` are a word's columns of tags, the coarsest first."""

    rules: list[str]  # first those that are scored, then those for the dictionary alone
    dictionary: Dictionary  # by form and all tags, and by form and each shorter run of the first tags
    counts: NDArray[np.int32]  # [first tag, scored rule], of the rare words. Those rules give lower case.
    cases: NDArray[np.int32]  # see `count_cases`
    known: NDArray[np.uint32]  # the sorted keys of the lemmas

    @classmethod
    def collect(cls, batch: Batch, tags: Sequence[Strings], prior: Self | None) -> Self | None:
        exact, found = find_rules(batch), find_rules(batch, ignores_case=True)
        if not found.names:
            return prior
        forms, lemmas = (Strings(*batch.strings(field)) for field in (Field.FORM, Field.LEMMA))
        is_taught = (found.codes >= 0) & _is_rare(forms)
        is_taught = is_taught if is_taught.any() else found.codes >= 0
        n_forms = np.bincount(distinct_pairs(found.codes[is_taught], forms.codes[is_taught])[0])
        n_usual = max(np.count_nonzero(n_forms > 1), 1)  # a rule for one form is an exception
        usual = [found.names[code] for code in np.argsort(-n_forms, kind="stable")[:n_usual].tolist()]
        old_rules, n_old = (prior.rules, prior.n_scored) if prior else ([], 0)
        scored = list(dict.fromkeys([*old_rules[:n_old], *usual[:MOST_SCORED], UNCHANGED]))
        rules = list(dict.fromkeys([*scored, *old_rules, *exact.names]))
        levels = (usual_rules(forms, _joined(tags[:n]), recoded(exact, rules)) for n in range(len(tags), 0, -1))
        dictionary, codes = reduce(Dictionary.over, levels), recoded(found, scored)
        words = np.flatnonzero(is_taught & (tags[0].codes >= 0))
        counts = np.zeros((len(tags[0].names), len(scored) + 1), np.int32)
        np.add.at(counts, (tags[0].codes[words], codes[words]), 1)
        cases = count_cases(
            _select(forms, words), _select(lemmas, words), _select(tags[0], words), _are_first(batch)[words]
        )
        known = _keys(lemmas, tags[0])
        if prior:
            old = prior.dictionary
            counts[: len(prior.counts), :n_old] += prior.counts
            cases[: len(prior.cases)] += prior.cases
            dictionary = dictionary.over(Dictionary(old.keys, recoded(Strings(old.values, old_rules), rules)))
        return cls(rules, dictionary, counts[:, :-1], cases, np.union1d(known, prior.known if prior else known))

    @classmethod
    def of_dictionary(cls, rules: list[str], dictionary: Dictionary) -> Self:
        """To go on from; it can guess nothing."""
        counts, cases = np.zeros((0, 0), np.int32), np.zeros((0, *SHAPE), np.int32)
        return cls(rules, dictionary, counts, cases, np.zeros(0, np.uint32))

    @classmethod
    def load(cls, component: Component) -> Self:
        rules, counts = component.get("rules", list[str]), component.array("counts", np.int32, None, None)
        cases = component.array("cases", np.int32, len(counts), *SHAPE)
        check_rules(rules)
        if counts.shape[1] > len(rules) or min(counts.min(), cases.min()) < 0:
            raise ValueError("the lemma rules do not fit their counts")
        dictionary = Dictionary.load(component.part("dictionary"), len(rules))
        return cls(rules, dictionary, counts, cases, component.array("known", np.uint32, None))

    def component(self) -> Component:
        arrays: dict[str, NDArray[Any]] = {"known": self.known, "counts": self.counts, "cases": self.cases}
        return Component("lemmatiser", {"rules": self.rules}, arrays, {"dictionary": self.dictionary.component()})

    @property
    def n_scored(self) -> int:
        return int(self.counts.shape[1])

    def lesson(self, batch: Batch, first_tags: Strings) -> tuple[NDArray[np.int32], list[Condition]]:
        """Each word's rule, or -1 if there is nothing to learn from it; and the conditions on the choice."""
        forms = Strings(*batch.strings(Field.FORM))
        rules = recoded(find_rules(batch, ignores_case=True), self.rules[: self.n_scored])
        conditions = self._conditions(forms, first_tags)
        is_allowed = np.all([table[codes, rules] > PENALTY for codes, table in conditions], axis=0)
        return np.where(_is_rare(forms) & is_allowed, rules, -1), conditions

    def choose(self, doc: Doc, tags: Sequence[Strings], score: Score) -> Strings:
        forms, rules = look_up_rules(self.dictionary, doc.strings(Field.FORM), _joined(tags))
        words = np.flatnonzero(rules < 0)
        for n_tags in range(len(tags) - 1, 0, -1):
            if len(words):
                coarse = _joined([_select(own, words) for own in tags[:n_tags]])
                rules[words] = look_up_rules(self.dictionary, _part(forms, words), coarse)[1]
                words = words[rules[words] < 0]
        lemmas = apply_rules(_select(forms, rules >= 0), Strings(rules[rules >= 0], self.rules))
        codes, names = np.zeros_like(rules), list(lemmas.names)
        codes[rules >= 0] = lemmas.codes
        if len(words):
            rest, first_tags = _part(forms, words), _select(tags[0], words)
            guessed = self._guess(rest, first_tags, lambda some, conditions: score(words[some], conditions))
            codes[words] = np.arange(len(words)) + len(names)
            names += self._recased(rest, guessed, first_tags, _are_first(doc.batch)[words])
        return Strings(codes, names)

    def _guess(self, forms: Strings, first_tags: Strings, score: Score) -> Strings:
        """For words that training never saw with this tag, unless in lower case."""
        lowered = Strings(forms.codes, [name.lower() for name in forms.names])
        lowered, rules = look_up_rules(self.dictionary, lowered, first_tags)
        if len(words := np.flatnonzero(rules < 0)):
            conditions = self._conditions(_part(lowered, words), _select(first_tags, words))
            rivals, odds = map(np.concatenate, zip(*map(_rivals, score(words, conditions)), strict=True))
            rows, ranks = np.nonzero((odds > -KNOWN_BONUS) & (odds[:, 1:2] > -KNOWN_BONUS))
            lemmas = apply_rules(_select(lowered, words[rows]), Strings(rivals[rows, ranks], self.rules))
            keys = _keys(lemmas, _select(first_tags, words[rows]))
            odds[rows, ranks] += KNOWN_BONUS * (self.known.take(self.known.searchsorted(keys), mode="clip") == keys)
            rules[words] = rivals[np.arange(len(words)), odds.argmax(axis=1)]
        return apply_rules(lowered, Strings(rules, self.rules))

    def _recased(self, forms: Strings, lemmas: Strings, tags: Strings, are_first: NDArray[np.bool_]) -> list[str]:
        casings = np.array([*map(casing_of, forms.names)])[forms.codes]
        cases = self._usual_cases[tags.codes.clip(-1, len(self.cases)), casings, are_first.view(np.uint8)]
        triples = zip(cases.tolist(), forms.codes.tolist(), lemmas.codes.tolist(), strict=True)
        return [RECASINGS[case](forms.names[form], lemmas.names[lemma]) for case, form, lemma in triples]

    def _conditions(self, forms: Strings, first_tags: Strings) -> list[Condition]:
        lowered = [name.lower() for name in forms.names]
        fronts, ends = self._edges
        return [
            (first_tags.codes.clip(-1, len(self.counts)), self._rarities),
            (fronts.longest(lowered)[forms.codes], fronts.table),
            (ends.longest([name[::-1] for name in lowered])[forms.codes], ends.table),
        ]

    @cached_property
    def _usual_cases(self) -> NDArray[np.intp]:
        return usual_cases(self.cases)

    @cached_property
    def _rarities(self) -> Penalties:
        """Rounded log odds against a tag's usual rule. They tie the lemma to the tag, which no score sees."""
        counts = np.pad(self.counts, ((0, 1), (0, 0))) + UNSEEN_COUNT
        table: Penalties = np.rint(np.log(counts / counts.max(axis=1, keepdims=True))).astype(np.int8)
        return table

    @cached_property
    def _edges(self) -> tuple[_Prefixes, _Prefixes]:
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


def _are_first(batch: Batch) -> NDArray[np.bool_]:
    are_first = np.zeros(batch.n_words, bool)
    are_first[batch.starts[:-1]] = True
    return are_first


def _select(column: Strings, words: NDArray[Any]) -> Strings:
    return Strings(column.codes[words], column.names)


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


def _keys(lemmas: Strings, tags: Strings) -> NDArray[np.uint32]:
    """Without case, which is decided afterwards."""
    own = hash_texts([name.lower() for name in lemmas.names])[lemmas.codes]
    keys: NDArray[np.uint32] = own - hash_texts([*tags.names, ""])[tags.codes]
    return keys
