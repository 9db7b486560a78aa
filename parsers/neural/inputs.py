"""The attributes of a word that the BiLSTM has embeddings for."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.embedding import Rows
from arcwise._core.scoring.words import Attribute, Words, hash_text
from arcwise.features import WHOLE_FIELDS, Layout
from arcwise.treebank import Field

AFFIXES = [(Attribute.PREFIX, n) for n in (1, 2, 3)] + [(Attribute.SUFFIX, n) for n in (1, 2, 3, 4)]
FARTHEST = 12  # a guide's heads beyond this distance look alike
FEWEST_USES = 2  # of a value with an embedding; rarer ones teach the network what unknown ones are like
SPELLING = 0  # the column of pretrained vectors: the whole form, whether or not training saw it


class Inputs:
    def __init__(self, layout: Layout, keys: NDArray[np.uint64]) -> None:
        self.keys, self._rows, lexicon = keys, Rows(keys), layout.lexicon
        lexical = [
            layout.column(Field.FORM, Attribute.PREFIX, 1000),
            *(layout.column(field, Attribute.WHOLE) for field in (Field.FORM, Field.LEMMA)),
            *(layout.column(Field.FORM, attribute, length) for attribute, length in AFFIXES),
            layout.column(Field.FORM, Attribute.SHAPE),
        ]
        tags = [layout.column(WHOLE_FIELDS[name], Attribute.WHOLE) for name in lexicon.filled if name[1:] == "pos"]
        tags += [layout.column(Field.FEATS, Attribute.WHOLE)] * bool(lexicon.attributes)
        tags += [layout.column(Field.FEATS, Attribute.FEATURE, hash_text(name)) for name in lexicon.attributes]
        labels, heads = (
            [layout.guide_column(n, field) for n in range(lexicon.n_guides)] for field in ("label", "head")
        )
        self.columns = [*lexical, *tags, *labels, *heads]
        self.n_guides = lexicon.n_guides

    @classmethod
    def blank(cls, layout: Layout) -> Self:
        return cls(layout, np.zeros(0, np.uint64))

    def frequent_keys(self, words: Words) -> NDArray[np.uint64]:
        values = self.values(words)
        keys, counts = np.unique(values | np.arange(values.shape[1], dtype=np.uint64) << 32, return_counts=True)
        columns, is_missing = keys >> 32, keys.astype(np.uint32) == 0
        keys = keys[(counts >= FEWEST_USES) & (columns != SPELLING) & ~is_missing]
        return np.concatenate([keys, np.array([1 << 32], np.uint64)])  # an unknown form has an embedding too

    def values(self, words: Words) -> NDArray[np.uint32]:
        tokens = words.word_tokens()
        values = words.table.take(tokens, axis=0)[:, self.columns]
        if self.n_guides:
            heads = values[:, -self.n_guides :].astype(np.int32)
            places = np.arange(1, words.n_words + 1) - np.repeat(words.starts[:-1], np.diff(words.starts))
            offsets = (heads - places[:, None]).clip(-FARTHEST, FARTHEST) + FARTHEST + 2
            values[:, -self.n_guides :] = np.where(heads > 0, offsets, heads + 1)
        return values

    def rows(self, words: Words) -> NDArray[np.int32]:
        """For each word and attribute, the row of its embedding; row 0 is all zeros."""
        return self._rows.find(self.values(words))
