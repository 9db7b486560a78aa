"""The attributes of a word that the BiLSTM has embeddings for."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.embedding import Rows
from arcwise._core.program import NODE_FIELDS
from arcwise._core.words import Attribute, Words, hash_text
from arcwise.features.lexicon import WHOLE_FIELDS, Lexicon
from arcwise.treebank import Field

AFFIXES = [(Attribute.PREFIX, n) for n in (1, 2, 3)] + [(Attribute.SUFFIX, n) for n in (1, 2, 3, 4)]
FARTHEST = 12  # a guide's heads beyond this distance look alike
FEWEST_USES = 2  # of a value with an embedding; rarer ones teach the network what unknown ones are like
SPELLING = 0  # the column of pretrained vectors: the whole form, whether or not training saw it


class Inputs:
    """Adds its columns to the lexicon, so make it before extracting any words."""

    def __init__(self, lexicon: Lexicon, keys: NDArray[np.uint64]) -> None:
        self.keys, self._rows = keys, Rows(keys)
        lexical = [
            lexicon.column(Field.FORM, Attribute.PREFIX, 1000),
            *(lexicon.column(field, Attribute.WHOLE) for field in (Field.FORM, Field.LEMMA)),
            *(lexicon.column(Field.FORM, attribute, length) for attribute, length in AFFIXES),
            lexicon.column(Field.FORM, Attribute.SHAPE),
        ]
        tags = [lexicon.column(WHOLE_FIELDS[name], Attribute.WHOLE) for name in lexicon.filled if name[1:] == "pos"]
        tags += [lexicon.column(Field.FEATS, Attribute.WHOLE)] * bool(lexicon.attributes)
        tags += [lexicon.column(Field.FEATS, Attribute.FEATURE, hash_text(name)) for name in lexicon.attributes]
        labels, heads = (
            [
                lexicon.column(Field.HEAD, Attribute.EXTERNAL, number * len(NODE_FIELDS) + NODE_FIELDS.index(field))
                for number in range(lexicon.n_guides)
            ]
            for field in ("label", "head")
        )
        self.columns = [*lexical, *tags, *labels, *heads]
        self.n_lexical, self.n_guides = len(lexical), lexicon.n_guides

    @classmethod
    def blank(cls, lexicon: Lexicon) -> Self:
        return cls(lexicon, np.zeros(0, np.uint64))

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
