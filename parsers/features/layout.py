"""The table of word attributes that one stage's features read."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.program import NODE_FIELDS
from arcwise._core.scoring.words import Attribute, Extractor, Words, hash_texts
from arcwise._core.trees.whole_trees import write_tree_columns
from arcwise.features.lexicon import WHOLE_FIELDS, Lexicon
from arcwise.pipeline import Doc
from arcwise.treebank import Field, Strings

type Cut = tuple[Attribute, int, str]
Parameter = int | tuple[Cut, ...]


class Layout:
    """Features ask for their columns while a stage is put together. Once it has extracted words, it is fixed."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.reads: set[Field] = set()
        self._columns: dict[tuple[Field, Attribute, Parameter], int] = {
            (field, Attribute.WHOLE, 0): index for index, field in enumerate(WHOLE_FIELDS.values())
        }

    def column(self, field: Field, attribute: Attribute = Attribute.WHOLE, parameter: Parameter = 0) -> int:
        """The index of a column of `Words.table`."""
        assert "_extractor" not in vars(self) or (field, attribute, parameter) in self._columns
        if attribute != Attribute.EXTERNAL:
            self.reads.add(field)
        return self._columns.setdefault((field, attribute, parameter), len(self._columns))

    def guide_column(self, number: int, field: str) -> int:
        """`number` counts from 0, and `field` is one of NODE_FIELDS."""
        return self.column(Field.HEAD, Attribute.EXTERNAL, number * len(NODE_FIELDS) + NODE_FIELDS.index(field))

    def extract(self, doc: Doc, dropped: NDArray[np.uint8] | None = None) -> Words:
        """See `Extractor.extract` for `dropped`."""
        words = self._extractor.extract(doc.batch, dropped, doc.tags)
        for number, guide in enumerate(doc.guides[: self.lexicon.n_guides]):
            self.show(words, number, Strings(guide.labels, guide.label_names), guide.heads)
        return words

    def show(self, words: Words, number: int, labels: Strings, heads: NDArray[np.int32] | None = None) -> None:
        """Fills the columns that read one guide, counted from 0: a tree, or a sequence of labels."""
        columns = [
            (index, parameter % len(NODE_FIELDS))
            for (_, attribute, parameter), index in self._columns.items()
            if attribute == Attribute.EXTERNAL
            and isinstance(parameter, int)
            and parameter // len(NODE_FIELDS) == number
        ]
        if columns:
            hashes = hash_texts(labels.names)[labels.codes]
            write_tree_columns(words, heads, hashes, columns, is_mirrored=self.lexicon.is_mirrored)

    @cached_property
    def _extractor(self) -> Extractor:
        lexicon, columns = self.lexicon, list(self._columns)[len(WHOLE_FIELDS) :]
        tags = list(lexicon.tags.values())
        return Extractor(
            columns, lexicon.vocabulary, tags, lexicon.counted_tags, lexicon.usual_upos, lexicon.is_mirrored
        )
