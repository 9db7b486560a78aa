"""The tree decoders, on NumPy arrays.

`scores[head, dep]` is the score of an arc, with the root at 0, and minus infinity forbids it. Scores are read as
float32. The result holds the heads of words 1 to n.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arcwise._core.decode.arcs import Arcs, Decoder
from arcwise._core.decode.eisner import Eisner
from arcwise._core.decode.kbest import KBest
from arcwise._core.decode.marginals import InsideOutside, MatrixTree
from arcwise._core.decode.spanning import ChuLiuEdmonds


def chu_liu_edmonds(scores: ArrayLike, *, single_root: bool = True) -> NDArray[np.int32]:
    """The best tree, in O(n²) time."""
    return _decode(ChuLiuEdmonds(), scores, single_root)


def eisner(scores: ArrayLike, *, single_root: bool = True) -> NDArray[np.int32]:
    """The best projective tree, in O(n³) time."""
    return _decode(Eisner(), scores, single_root)


def k_best(
    scores: ArrayLike, k: int, *, projective: bool = False, single_root: bool = True
) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """The k best trees as [rank, word], and their scores; fewer if there are no more."""
    return KBest(Eisner() if projective else ChuLiuEdmonds()).best_trees(_arcs(scores), k, single_root=single_root)


def marginals(scores: ArrayLike, *, projective: bool = False, single_root: bool = True) -> NDArray[np.float64]:
    """Each arc's probability as [head, dep], when a tree's is proportional to the exponential of its score."""
    (eisner if projective else chu_liu_edmonds)(scores, single_root=single_root)  # refuses arcs that hold no tree
    return (InsideOutside() if projective else MatrixTree()).of(_arcs(scores), single_root=single_root)


def _arcs(scores: ArrayLike) -> Arcs:
    matrix = np.ascontiguousarray(scores, np.float32)
    if matrix.ndim != 2 or not 0 < len(matrix) == matrix.shape[1]:
        raise ValueError(f"scores must have the shape (n + 1, n + 1), not {matrix.shape}")
    if not (matrix < np.inf).all():
        raise ValueError("scores must be finite or minus infinity")
    return Arcs.from_matrix(matrix)


def _decode(decoder: Decoder, scores: ArrayLike, single_root: bool) -> NDArray[np.int32]:
    heads = decoder.best_tree(_arcs(scores), single_root=single_root)
    if heads is None:
        raise ValueError("the allowed arcs hold no tree of this kind")
    return heads
