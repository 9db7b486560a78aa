"""Chooses tags and lemmas by a network's vectors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.dense import FloatDense
from arcwise._core.scoring.layers import Dense
from arcwise.learning.scores import annotation
from arcwise.neural.layers import Floats, load_dense
from arcwise.pipeline import Doc
from arcwise.pipeline.filling import Tags
from arcwise.system.storage import Component
from arcwise.tagger.agreement import Condition, Penalties, penalties, seen_pairs
from arcwise.tagger.lemmatiser import Lemmatiser
from arcwise.treebank import Batch, Field, Strings, checked_cells, recoded

TAGS = "tags"  # the name of their projection, and of their part of a network
TAG_FIELDS = (Field.UPOS, Field.XPOS, Field.FEATS)
MOST_TAGS = 4096  # of a column; rarer ones are never predicted
MOST_SCORES = 1 << 17  # at once, so that they stay in the cache


@dataclass(frozen=True, eq=False)
class TagSet:
    """What there is to choose among."""

    names: dict[Field, list[str]]
    pairs: dict[tuple[Field, Field], NDArray[np.int32]]  # the codes that training saw on one word
    lemmas: Lemmatiser | None

    @classmethod
    def collect(cls, batch: Batch, prior: TagSet | None) -> Self:
        """A prior's values keep their places."""
        names, gold = dict(prior.names) if prior else {}, {}
        for field in TAG_FIELDS:
            column = annotation(batch, field)
            counts = np.bincount(column.codes[column.codes >= 0])
            frequent = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
            if own := list(dict.fromkeys([*names.pop(field, ()), *(column.names[code] for code in frequent)])):
                names[field] = own[:MOST_TAGS]
                gold[field] = Strings(recoded(column, names[field]), names[field])
        pairs = {
            (a, b): seen_pairs(gold[a].codes, gold[b].codes, prior.pairs.get((a, b)) if prior else None)
            for a, b in combinations(names, 2)
        }
        lemmas = Lemmatiser.collect(batch, list(gold.values()), prior.lemmas if prior else None) if gold else None
        return cls(names, pairs, lemmas)

    @classmethod
    def load(cls, component: Component) -> Self:
        stored = component.get("names", dict[str, list[str]])
        names = {field: checked_cells(stored[field.name]) for field in TAG_FIELDS if field.name in stored}
        if not names:
            raise ValueError("a network's tags have no column")
        keys = {(a, b): f"{a.name} {b.name}" for a, b in combinations(names, 2)}
        pairs = {both: component.array(key, np.int32, None, 2) for both, key in keys.items() if key in component.arrays}
        return cls(names, pairs, Lemmatiser.load(component.parts["lemmas"]) if "lemmas" in component.parts else None)

    def component(self) -> Component:
        meta = {"names": {field.name: names for field, names in self.names.items()}}
        arrays = {f"{a.name} {b.name}": pairs for (a, b), pairs in self.pairs.items() if len(pairs)}
        return Component(TAGS, meta, arrays, {"lemmas": self.lemmas.component()} if self.lemmas else {})

    @property
    def sizes(self) -> dict[Field, int]:
        sizes = {field: len(names) for field, names in self.names.items()}
        return sizes | ({Field.LEMMA: self.lemmas.n_scored} if self.lemmas else {})

    @cached_property
    def agreement(self) -> dict[tuple[Field, Field], Penalties]:
        """For the second column's values, by the first one's."""
        tables = {}
        for (a, b), pairs in self.pairs.items():
            tables[a, b] = penalties(pairs, len(self.names[a]), len(self.names[b]))
            tables[b, a] = penalties(pairs[:, ::-1], len(self.names[b]), len(self.names[a]))
        return tables


@dataclass(frozen=True, eq=False)
class TagHeads:
    tags: TagSet
    layers: dict[Field, Dense | FloatDense]

    @classmethod
    def load(cls, component: Component) -> Self:
        tags = TagSet.load(component)
        layers = {field: load_dense(component.part(field.name)) for field in tags.sizes}
        if any(layers[field].n_outputs != size for field, size in tags.sizes.items()):
            raise ValueError("the tags do not fit their weights")
        return cls(tags, layers)

    def choose(self, doc: Doc, vectors: Floats, given: Tags) -> Tags:
        """Column by column, each in agreement with the word's given cells and with the earlier choices."""
        tags, chosen = self.tags, {}
        decided = {field: recoded(given[field], names) for field, names in tags.names.items() if field in given}
        for field, names in tags.names.items():
            agreement = tags.agreement
            conditions = [
                (own, agreement[other, field]) for other, own in decided.items() if (other, field) in agreement
            ]
            best = np.concatenate([own.argmax(axis=1) for own in self._scores(field, vectors, conditions)])
            decided[field] = np.where(decided[field] < 0, best, decided[field]) if field in decided else best
            chosen[field] = Strings(decided[field].astype(np.int32), names)
        if tags.lemmas:

            def score(words: NDArray[np.intp], conditions: Sequence[Condition]) -> Iterator[Floats]:
                return self._scores(Field.LEMMA, vectors[words], conditions)

            chosen[Field.LEMMA] = tags.lemmas.choose(doc, list(chosen.values()), score)
        return chosen

    def _scores(self, field: Field, vectors: Floats, conditions: Sequence[Condition]) -> Iterator[Floats]:
        """For a few words at a time."""
        layer = self.layers[field]
        step = max(MOST_SCORES // max(layer.n_outputs, layer.n_inputs), 1)
        for start in range(0, max(len(vectors), 1), step):
            scores = layer(vectors[start : start + step])
            for codes, table in conditions:
                scores += table.take(codes[start : start + step], axis=0)
            yield scores
