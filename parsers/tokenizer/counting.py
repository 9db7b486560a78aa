"""What the tokenizer learns by counting: its dictionary, and the places where a cut is in doubt."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arcwise._core.prose.gaps import N_KEYS, survey
from arcwise._core.prose.units import Kind
from arcwise.tokenizer.corpus import Corpus

SHARE_BOUNDS = (0.01, 0.03, 0.07, 0.15, 0.3, 0.5, 0.7, 0.9)
# Exceptions this common put all pairs of two classes in doubt, and not only the contexts that they were seen in.
COMMON_EXCEPTIONS = 0.004


def count_tokens(corpus: Corpus) -> tuple[NDArray[np.uint32], NDArray[np.bool_]]:
    """Each token's key, and the truths about it that `summarise` takes."""
    kinds = corpus.units.classes[corpus.spans[:, 0]]
    is_start = np.roll(corpus.is_end, 1)
    is_cased = ~is_start & ((kinds == Kind.LOWER) | (kinds == Kind.UPPER))
    is_several = np.array([bool(token.words) for token in corpus.tokens], bool)
    truths = [is_cased, is_cased & (kinds == Kind.LOWER), is_several, is_start, corpus.is_end]
    return corpus.units.hashes(corpus.spans), np.stack(truths, axis=1)


def summarise(keys: NDArray[np.uint32], truths: NDArray[np.bool_]) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    """The arguments of `Dictionary`."""
    distinct, codes, counts = np.unique(keys, return_inverse=True, return_counts=True)
    cased, lower, several, starts, ends = (np.bincount(codes, column, len(distinct)) for column in truths.T)

    def share(part: NDArray[np.intp], whole: NDArray[np.intp]) -> NDArray[np.intp]:
        """0 where there is too little to tell."""
        return np.where(whole >= 3, 1 + np.digitize(part / np.maximum(whole, 1), SHARE_BOUNDS), 0)

    casing = np.where(cased > 0, 1 + np.digitize(lower / np.maximum(cased, 1), (0.05, 0.5, 0.9)), 0)
    multiword = np.digitize(several / counts, (0.001, 0.2, 0.5, 0.8))
    facts = [np.minimum(np.frexp(counts)[1], 16), casing, multiword, 16 * share(starts, counts) + share(ends, counts)]
    return distinct, np.stack(facts, axis=1).astype(np.uint8)


def find_doubts(corpora: Sequence[Corpus]) -> NDArray[np.bool_]:
    """For each key of `survey`."""
    rows = [survey(corpus.units) for corpus in corpora]
    is_odd = np.concatenate([c.starts_token(own[:, 0]) != own[:, 1] for c, own in zip(corpora, rows, strict=True)])
    _, _, pairs, contexts = np.concatenate(rows).T
    n_odd, n_all = np.bincount(pairs[is_odd], minlength=N_KEYS), np.bincount(pairs, minlength=N_KEYS)
    doubts: NDArray[np.bool_] = (n_odd > COMMON_EXCEPTIONS * n_all) & (n_odd > 2)
    doubts[contexts[is_odd & ~doubts[pairs]]] = True
    return doubts
