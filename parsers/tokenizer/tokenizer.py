"""Cuts running text with three classifiers: for tokens, for sentences, and for multiword tokens."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arcwise._core.prose import gaps, tokens
from arcwise._core.prose.dictionary import N_FACTS, Dictionary
from arcwise._core.prose.sentences import choose_ends
from arcwise._core.prose.spacing import write_tokens
from arcwise._core.prose.units import Units
from arcwise._core.scoring.logistic import log_odds
from arcwise.features import Layout, Lexicon, Linear
from arcwise.features.scopes import Scope, Start
from arcwise.pipeline import Doc, Request, Stage
from arcwise.system import storage
from arcwise.system.storage import Component
from arcwise.tokenizer.multiwords import STEM, Rule, affixes_of, expand
from arcwise.tokenizer.whole_tokens import WholeTokens
from arcwise.treebank import Field
from arcwise.treebank.blocks import Block
from arcwise.treebank.prose import Tokenized, Tokenizing

SCOPES = {
    name: Scope({start: Start(0)}, has_tree=False, attributes=columns)
    for name, start, columns in (
        ("tokens", "g", gaps.COLUMNS),
        ("sentences", "w", tokens.TOKEN_COLUMNS),
        ("multiwords", "m", tokens.CANDIDATE_COLUMNS),
    )
}
NO_LAYOUT = Layout(Lexicon.blank(0))  # the kernels fill these scopes' tables themselves
NEVER = -1e4  # log odds
LONGEST_SENTENCE = 1000  # the most that `longest` can be


@dataclass(frozen=True, eq=False)
class Tokenizer(Stage, Tokenizing):
    """It works as the text is read, so `apply` finds nothing left to do."""

    keys: NDArray[np.uint32]  # of the dictionary
    facts: NDArray[np.uint8]
    doubts: NDArray[np.uint8]  # a bit for each key of `gaps.survey`
    rules: Sequence[Rule]
    linears: dict[str, Linear]  # for each scope
    by_length: NDArray[np.float32]  # what a sentence of so many tokens adds to the log odds of its end
    longest: int  # tokens in a sentence
    keep: list[str]
    abbreviations: list[str]

    @property
    def reads(self) -> Collection[Field]:
        return ()

    @property
    def writes(self) -> Collection[Field]:
        return (Field.FORM,)

    def apply(self, doc: Doc, request: Request) -> Doc:
        return doc

    @cached_property
    def _tables(self) -> tuple[Dictionary, NDArray[np.uint8], tokens.Affixes, WholeTokens]:
        whole = WholeTokens(self.keep, self.abbreviations)
        return Dictionary(self.keys, self.facts), np.unpackbits(self.doubts), affixes_of(self.rules), whole

    def _cut(
        self, text: bytes | bytearray, ends: NDArray[np.int32], n_line_ends: int
    ) -> tuple[Units, NDArray[np.int32], tokens.Tokens, NDArray[np.float32]]:
        """The units, the tokens' spans of them, the tokens, and the log odds that a sentence ends after each."""
        dictionary, doubts, _, whole = self._tables
        units, (kept, abbreviated) = Units(text, ends, n_line_ends), whole.find(text, ends)
        found = gaps.Gaps(units, doubts, dictionary, kept)
        spans = found.cut(log_odds(self.linears["tokens"].scorer, found.words))
        own = tokens.Tokens(units, spans, dictionary)
        if n_line_ends == 1:
            return units, spans, own, np.full(len(spans), NEVER, np.float32)
        odds = log_odds(self.linears["sentences"].scorer, own.words)
        if abbreviated:
            odds[np.isin(units.locate(spans)[:, 1], abbreviated)] = NEVER
        return units, spans, own, odds

    def tokenize(self, block: Block, ends: NDArray[np.int32], n_line_ends: int, has_ranges: bool) -> Tokenized:
        assert block.place
        text = bytes(block.text)
        units, spans, own, odds = self._cut(text, ends, n_line_ends)
        if n_line_ends > 1:
            is_end = choose_ends(odds, own.words.starts, self.by_length[: self.longest + 1])
        else:
            is_end = np.zeros(len(spans), bool)
            is_end[own.words.starts[1:] - 1] = True
        expanded, expansions = np.zeros(0, np.int32), []
        if self.rules:
            rows, pairs = own.match(self._tables[2])
            odds = log_odds(self.linears["multiwords"].scorer, rows)
            order = np.flatnonzero(odds > 0)
            best = dict(pairs[order[odds[order].argsort(kind="stable")]].tolist())  # each token's likeliest rule
            expanded = np.array(sorted(best), np.int32)
            chosen = zip(expanded.tolist(), units.locate(spans[expanded]).tolist(), strict=True)
            expansions = [expand(text[start:stop], self.rules[best[token]]) for token, (start, stop) in chosen]
        where = ends, block.first_line, block.place
        return Tokenized(
            *write_tokens(units, spans, is_end.view(np.uint8), expanded, expansions, *where, n_line_ends, has_ranges)
        )

    def likeliest_start(self, text: bytes | bytearray) -> int:
        units, spans, _, odds = self._cut(text, np.array([len(text)], np.int32), 2)
        edge = min(len(odds) // 4, 32)  # tokens near the ends lack their context
        odds = odds[edge : len(odds) - 1 - edge]
        return int(units.locate(spans[edge + odds.argmax() + 1])[0]) if len(odds) else 0

    def component(self) -> Component:
        meta = {"longest": self.longest, "keep": self.keep}
        meta |= {"abbreviations": self.abbreviations, "rules": [[rule.form, *rule.words] for rule in self.rules]}
        arrays: dict[str, NDArray[Any]] = {"dictionary": self.keys, "facts": self.facts, "doubts": self.doubts}
        arrays["lengths"] = self.by_length
        return Component("tokenizer", meta, arrays, {name: own.component() for name, own in self.linears.items()})

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (storage.to_bytes(self.component()),)


def _unpickle(data: bytes) -> Tokenizer:
    return load(storage.from_bytes(data))


def is_sound(rule: Rule) -> bool:
    text, n_stems = "".join(rule.words), rule.form.count(STEM)
    is_plain = not set(text + rule.form) & set("\t\r\0") and bool(rule.form.strip())
    return is_plain and 2 <= len(rule.words) <= 32 and text.count(STEM) == n_stems <= 1


def load(component: Component) -> Tokenizer:
    rules = [Rule(row[0] if row else "", tuple(row[1:])) for row in component.get("rules", list[list[str]])]
    keys, longest = component.array("dictionary", np.uint32, None), component.get("longest", int)
    keep, abbreviations = (component.get(name, list[str]) for name in ("keep", "abbreviations"))
    if not (all(map(is_sound, rules)) and 2 <= longest <= LONGEST_SENTENCE and all([*keep, *abbreviations])):
        raise ValueError("the tokenizer has an impossible rule or limit")
    tokenizer = Tokenizer(
        keys,
        component.array("facts", np.uint8, len(keys), N_FACTS),
        component.array("doubts", np.uint8, gaps.N_KEYS // 8),
        rules,
        {name: Linear.load(component.part(name), scope, NO_LAYOUT, 1) for name, scope in SCOPES.items()},
        component.array("lengths", np.float32, LONGEST_SENTENCE + 1),
        longest,
        keep,
        abbreviations,
    )
    tokenizer.likeliest_start(b"kernels check their weights as they start")
    return tokenizer
