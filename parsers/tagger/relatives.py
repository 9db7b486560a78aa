"""What the other forms with a word's stem were in training, which tells much about a rare or unknown word."""

from collections import Counter, defaultdict

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.words import Attribute, Words, prefixes_of
from arcwise.features import Layout
from arcwise.tagger.dictionary import Dictionary, distinct_pairs
from arcwise.treebank import Field, Strings


def collect_relatives(words: Words, layout: Layout, values: Strings) -> Dictionary:
    """The value, plus one, that most other forms have: for each known form, and for an unknown one with each prefix."""
    assert words.batch is not None
    keys, examples, forms = np.unique(keys_of(words, layout), return_index=True, return_inverse=True)
    own: defaultdict[int, list[int]] = defaultdict(list)
    for form, value in zip(*distinct_pairs(forms.astype(np.int32), values.codes + 1)[:2], strict=True):
        own[form] += [value] * (value > 0)
    counts: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for form, prefixes in enumerate(prefixes_of(words.batch, examples).tolist()):
        for prefix in filter(None, prefixes):
            for value in own[form]:
                counts[prefix][value] += 1

    def usual(prefix: int, without: list[int]) -> int:
        others = [(n - (value in without), -value) for value, n in counts.get(prefix, {}).items()]
        return -max([(0, 0), *others])[1]

    usuals = [usual(key >> 32, own[form]) for form, key in enumerate(keys.tolist())]
    usuals += [usual(prefix, []) for prefix in counts]
    return Dictionary.of(np.concatenate([keys, np.array(list(counts), np.uint64) << np.uint64(32)]), np.array(usuals))


def keys_of(words: Words, layout: Layout) -> NDArray[np.uint64]:
    tokens = words.word_tokens()
    stems, forms = (words.table[tokens, column] for column in (layout.column(Field.FORM, Attribute.STEM), 0))
    keys: NDArray[np.uint64] = stems.astype(np.uint64) << np.uint64(32) | forms
    return keys
