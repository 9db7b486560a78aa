"""Turns a model's log odds into probabilities that match how often it is right."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

type Odds = NDArray[np.float32]

KNOTS = (-6, -1, 0, 1, 2.5, 5, 10, 20)  # between which the calibrated odds are linear in the model's
UNCALIBRATED = (0.0, *[0.5] * (len(KNOTS) - 1), *[0.0] * (len(KNOTS) - 1))
PRIOR_STRENGTH = 10.0  # toward those weights, which matters when few words are held out

_LOWS, _HIGHS = np.array(KNOTS[:-1], float), np.array(KNOTS[1:], float)
_AT_ZERO = np.clip(0, _LOWS, _HIGHS)


@dataclass(frozen=True)
class Calibration:
    """Piecewise-linear Platt scaling of a choice's odds and of its word's head's: a wrong head spoils labels.

    High odds level off: an error that the model cannot see, such as a pruned arc, looks certain.
    """

    temperature: float  # of the softmax that gives the odds
    weights: Sequence[float] = UNCALIBRATED

    def __post_init__(self) -> None:
        if not (
            0 < self.temperature < 1e9 and len(self.weights) == len(UNCALIBRATED) and np.isfinite(self.weights).all()
        ):
            raise ValueError("impossible calibration")

    def fitted(self, odds: Odds, head_odds: Odds, is_right: NDArray[np.bool_]) -> Self:
        """Logistic regression by damped Newton steps."""
        terms, weights = _terms(odds, head_odds), np.zeros(len(UNCALIBRATED))
        for _ in range(50):
            chances = _sigmoid(terms @ weights)
            gradient = terms.T @ (is_right - chances) - PRIOR_STRENGTH * (weights - UNCALIBRATED)
            curvature = (terms.T * (chances * (1 - chances))) @ terms + PRIOR_STRENGTH * np.eye(len(weights))
            weights += np.linalg.solve(curvature, gradient) / 2
        return type(self)(self.temperature, weights.round(3).tolist())  # CPUs differ in the last bits

    def probabilities(self, odds: Odds, head_odds: Odds) -> NDArray[np.float32]:
        return _sigmoid((_terms(odds, head_odds) * self.weights).sum(axis=1)).astype(np.float32)


def _terms(odds: Odds, head_odds: Odds) -> NDArray[np.float64]:
    terms = np.ones((len(odds), len(UNCALIBRATED)))
    for own, pieces in (odds, terms[:, 1 : len(KNOTS)]), (head_odds, terms[:, len(KNOTS) :]):
        np.subtract(np.minimum(np.maximum(own[:, None], _LOWS), _HIGHS), _AT_ZERO, out=pieces)
    return terms


def _sigmoid(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray((1 + np.tanh(values / 2)) / 2)
