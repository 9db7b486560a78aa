"""What the other forms with a word's stem were in training, which tells much about a rare or unknown word."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.words import Words, prefixes_of, stem_keys
from arcwise.features import Lexicon
from arcwise.tagger.dictionary import Dictionary, distinct_pairs
from arcwise.treebank import Batch, Strings


def with_stems(lexicon: Lexicon, batch: Batch) -> Lexicon:
    assert lexicon.vocabulary is not None
    return replace(lexicon, vocabulary=np.union1d(lexicon.vocabulary, stem_keys(batch)))


def collect_relatives(batch: Batch, word_keys: NDArray[np.uint64], values: Strings) -> Dictionary:
    """The value, plus one, that most other forms have: for each known form, and for an unknown one with each prefix."""
    keys, examples, forms = np.unique(word_keys, return_index=True, return_inverse=True)
    own: defaultdict[int, list[int]] = defaultdict(list)
    for form, value in zip(*distinct_pairs(forms.astype(np.int32), values.codes + 1)[:2], strict=True):
        own[form] += [value] * (value > 0)
    counts: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for form, prefixes in enumerate(prefixes_of(batch, examples).tolist()):
        for prefix in filter(None, prefixes):
            for value in own[form]:
                counts[prefix][value] += 1

    def usual(prefix: int, without: list[int]) -> int:
        others = [(n - (value in without), -value) for value, n in counts.get(prefix, {}).items()]
        return -max([(0, 0), *others])[1]

    usuals = [usual(key >> 32, own[form]) for form, key in enumerate(keys.tolist())]
    usuals += [usual(prefix, []) for prefix in counts]
    return Dictionary.of(np.concatenate([keys, np.array(list(counts), np.uint64) << np.uint64(32)]), np.array(usuals))


def keys_of(words: Words, stem_column: int, form_column: int = 0) -> NDArray[np.uint64]:
    tokens = words.word_tokens()
    stems, forms = (words.table[tokens, column] for column in (stem_column, form_column))
    keys: NDArray[np.uint64] = stems.astype(np.uint64) << np.uint64(32) | forms
    return keys
