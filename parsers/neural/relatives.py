"""What the other forms with a word's stem were in training, as inputs of a network that tags."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.words import Attribute, Words
from arcwise.features import Layout, Lexicon
from arcwise.learning.scores import annotation
from arcwise.neural.tag_heads import TAG_FIELDS
from arcwise.pipeline import Doc
from arcwise.system.storage import Component
from arcwise.tagger.dictionary import Dictionary
from arcwise.tagger.relatives import collect_relatives, keys_of
from arcwise.treebank import Field

RELATIVES = "relatives"  # the name of their part of an encoder
WHOLE = 1000  # a prefix this long is the form, whether or not training saw it or dropout hides it


@dataclass(frozen=True, eq=False)
class Relatives:
    dictionaries: dict[str, Dictionary]  # for each column of tags

    @classmethod
    def collect(cls, lexicon: Lexicon, doc: Doc) -> Self:
        layout = Layout(replace(lexicon, is_mirrored=False))
        columns = key_columns(layout)
        keys = keys_of(layout.extract(doc), *columns)
        gold = {field.name: annotation(doc.batch, field) for field in TAG_FIELDS}
        return cls(
            {name: collect_relatives(doc.batch, keys, own) for name, own in gold.items() if own.codes.max() >= 0}
        )

    @classmethod
    def load(cls, component: Component) -> Self:
        return cls({name: Dictionary.load(part, 2**31) for name, part in component.parts.items()})

    def component(self) -> Component:
        return Component(RELATIVES, parts={name: own.component() for name, own in self.dictionaries.items()})

    def of(self, words: Words, columns: tuple[int, int]) -> list[NDArray[np.int32]]:
        """From 1, so that having no relatives is a value too."""
        keys = keys_of(words, *columns)
        stems = keys >> np.uint64(32) << np.uint64(32)
        return [own.look_up(keys, own.look_up(stems, 0)) + 1 for own in self.dictionaries.values()]


def key_columns(layout: Layout) -> tuple[int, int]:
    return layout.column(Field.FORM, Attribute.STEM), layout.column(Field.FORM, Attribute.PREFIX, WHOLE)
