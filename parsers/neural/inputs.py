"""The attributes of a word that the BiLSTM has embeddings for."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.embedding import Rows
from arcwise._core.scoring.words import Attribute, Words, hash_text
from arcwise.features import WHOLE_FIELDS, Layout
from arcwise.features.compiler import read_cut
from arcwise.neural.relatives import RELATIVES, WHOLE, Relatives, key_columns
from arcwise.system.storage import Component
from arcwise.treebank import Field

FARTHEST = 12  # a guide's heads beyond this distance look alike
FEWEST_USES = 2  # of a value with an embedding; rarer ones teach the network what unknown ones are like
MOST_KEYS = 100_000  # from one treebank, since every update goes through them all
SPELLING = 0  # the column of pretrained vectors: the whole form, whether or not training saw it
FORM = 1


class Inputs:
    def __init__(
        self, layout: Layout, affixes: Sequence[str], *, reads_lemmas: bool, relatives: Relatives | None = None
    ) -> None:
        self.relatives, self.are_for_tags = relatives, relatives is not None
        self.meta = {"affixes": list(affixes), "reads_lemmas": reads_lemmas}
        lexicon = layout.lexicon
        self.columns = [layout.column(Field.FORM, Attribute.PREFIX, WHOLE), layout.column(Field.FORM)]
        self.columns += [layout.column(Field.LEMMA)] if reads_lemmas else []
        self._affixes = range(len(self.columns), len(self.columns) + len(affixes))
        for cuts in (tuple(map(read_cut, affix.split(":"))) for affix in affixes):
            self.columns.append(layout.column(Field.FORM, *(cuts[0][:2] if len(cuts) == 1 else (Attribute.CUT, cuts))))
        self.columns.append(layout.column(Field.FORM, Attribute.SHAPE))
        self.columns += [layout.column(WHOLE_FIELDS[name]) for name in lexicon.filled if name[1:] == "pos"]
        self.columns += [layout.column(Field.FEATS)] if lexicon.attributes else []
        self.columns += [layout.column(Field.FEATS, Attribute.FEATURE, hash_text(name)) for name in lexicon.attributes]
        self.columns += [layout.guide_column(n, field) for field in ("label", "head") for n in range(lexicon.n_guides)]
        self.n_guides = lexicon.n_guides
        self._key_columns = key_columns(layout) if relatives else None
        self.know(np.zeros(0, np.uint64))

    @classmethod
    def load(cls, component: Component, layout: Layout) -> Self:
        relatives = Relatives.load(component.parts[RELATIVES]) if RELATIVES in component.parts else None
        affixes, reads_lemmas = component.get("affixes", list[str]), component.get("reads_lemmas", bool)
        inputs = cls(layout, affixes, reads_lemmas=reads_lemmas, relatives=relatives)
        inputs.know(component.array("keys", np.uint64, None))
        return inputs

    def component(self, kind: str) -> Component:
        parts = {RELATIVES: self.relatives.component()} if self.relatives else {}
        return Component(kind, dict(self.meta), {"keys": self.keys}, parts)

    def know(self, keys: NDArray[np.uint64]) -> None:
        """A key is a column's number times 2**32, plus a value in that column."""
        self.keys, self._rows = keys, Rows(keys)

    def frequent_keys(self, words: Words) -> NDArray[np.uint64]:
        """An affix counts once for each form: that of a single form would give it away when dropout hides it."""
        values = self.values(words)
        distinct = np.unique(values[:, SPELLING], return_index=True)[1]
        keys, uses = [np.array([FORM << 32], np.uint64)], [np.array([len(values)])]  # for an unknown form
        for column in range(FORM, values.shape[1]):
            own, counts = np.unique(values[:, column], return_counts=True)
            spread = np.unique(values[distinct, column], return_counts=True)[1] if column in self._affixes else counts
            is_kept = (spread >= FEWEST_USES) & (own != 0)
            keys.append(own[is_kept].astype(np.uint64) | np.uint64(column << 32))
            uses.append(counts[is_kept])
        return np.concatenate(keys)[np.argsort(-np.concatenate(uses), kind="stable")[:MOST_KEYS]]

    def values(self, words: Words) -> NDArray[np.uint32]:
        values = words.table.take(words.word_tokens(), axis=0).take(self.columns, axis=1)
        if self.n_guides:
            heads = values[:, -self.n_guides :].astype(np.int32)
            places = np.arange(1, words.n_words + 1) - np.repeat(words.starts[:-1], np.diff(words.starts))
            offsets = (heads - places[:, None]).clip(-FARTHEST, FARTHEST) + FARTHEST + 2
            values[:, -self.n_guides :] = np.where(heads > 0, offsets, heads + 1)
        if self.relatives and self._key_columns:
            usual = self.relatives.of(words, self._key_columns)
            return np.column_stack([values, *(own.view(np.uint32) for own in usual)])
        return values

    def rows(self, words: Words) -> NDArray[np.int32]:
        """For each word and attribute, the row of its embedding; row 0 is all zeros."""
        return self._rows.find(self.values(words))
