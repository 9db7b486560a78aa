"""Hashes of whole sentences."""

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.words import hash_text
from arcwise._core.text.batch import Batch, Field


def sentence_keys(batch: Batch, seed: int = 0) -> NDArray[np.uint64]:
    """A hash of the seed and each sentence's forms, so that copies of a sentence share a key."""
    codes, forms = batch.strings(Field.FORM)
    places = np.arange(batch.n_words) - np.repeat(batch.starts[:-1], np.diff(batch.starts))
    words = np.array([hash_text(form) for form in forms], np.uint64)[codes] | places.astype(np.uint64) << np.uint64(32)
    return _mix(np.add.reduceat(_mix(words), batch.starts[:-1]) ^ np.uint64(seed % 2**64))


def _mix(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's finaliser."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        values = (values ^ values >> np.uint64(shift)) * np.uint64(factor)
    return values
