"""The kernels of a network's layers, beside NumPy's plain arithmetic."""

from itertools import pairwise

import numpy as np
import pytest

from arcwise._core.scoring.dense import FloatDense
from arcwise._core.scoring.layers import Dense, Lstm, use_vector_path
from arcwise._core.scoring.weights import vector_paths


def on_every_path(compute):
    """They must give the same bits."""
    results = []
    for name in vector_paths():
        use_vector_path(name)
        results.append(compute())
    assert all(np.array_equal(result, results[0]) for result in results)
    return results[0]


def layer(random, *shape):
    weights = random.choice([-64, 64, *range(-64, 65)], shape).astype(np.int8)
    return weights, random.uniform(0.001, 0.02, shape[1:]).astype("f"), random.standard_normal(shape[1:]).astype("f")


@pytest.mark.parametrize(("n_rows", "n_inputs", "n_outputs"), [(0, 8, 3), (1, 1, 1), (7, 9, 65), (101, 256, 130)])
def test_dense(n_rows, n_inputs, n_outputs):
    random = np.random.RandomState(n_rows)
    weights, scales, bias = layer(random, n_inputs, n_outputs)
    dense = Dense(weights, scales, bias, 0.1)

    def expected(values):
        sums = values @ (weights * scales) + bias
        return np.maximum(sums, 0.1 * sums)

    values = random.randint(1, 256, (n_rows, n_inputs)).astype(np.uint8)
    values[:1] = 255
    assert on_every_path(lambda: dense(values)) == pytest.approx(expected((values - 128.0) / 127), abs=1e-4)
    floats = (random.standard_normal((n_rows, n_inputs + 3)) * random.uniform(0, 9, (n_rows, 1))).astype("f")[:, 3:]
    step = np.abs(floats).max(axis=1, keepdims=True) / 127
    errors = np.abs(on_every_path(lambda: dense(floats)) - expected(floats))
    assert (errors <= 1e-4 + step / 2 * np.abs(weights * scales).sum(axis=0)).all()
    assert FloatDense(weights * scales, bias, 0.1)(floats) == pytest.approx(expected(floats), abs=1e-3)


@pytest.mark.parametrize("is_backward", [False, True])
@pytest.mark.parametrize(("n_inputs", "n_units"), [(9, 11), (32, 48)])
def test_lstm(n_inputs, n_units, is_backward):
    random = np.random.RandomState(n_units)
    weights, scales, bias = layer(random, n_inputs + n_units, 4, n_units)
    starts = np.cumsum([0, *random.randint(1, 9, 120)], dtype=np.int32)
    values = random.randint(1, 256, (starts[-1], n_inputs)).astype(np.uint8)

    def run():
        both = np.zeros((len(values), 2 * n_units), np.uint8)
        Lstm(weights, scales, bias, is_backward)(values, starts, both[:, n_units:])
        assert not both[:, :n_units].any()
        return (both[:, n_units:] - 128.0) / 127

    found = on_every_path(run)
    for start, stop in pairwise(starts):
        state = cell = np.zeros(n_units)
        for word in range(start, stop)[:: -1 if is_backward else 1]:
            gates = np.tensordot(np.append((values[word] - 128.0) / 127, state), weights, 1) * scales + bias
            take, keep, _, show = 1 / (1 + np.exp(-gates))
            cell, state = keep * cell + take * np.tanh(gates[2]), found[word]
            assert np.abs(state - show * np.tanh(cell)).max() < 0.55 / 127


def test_what_does_not_fit_is_refused():
    weights, scales, bias = layer(np.random.RandomState(0), 12, 4, 4)
    lstm, values, out = Lstm(weights, scales, bias, False), np.zeros((3, 8), np.uint8), np.zeros((3, 4), np.uint8)
    for wrong in (
        lambda: Dense(np.full((2, 4), 65, np.int8), scales[0], bias[0]),
        lambda: Dense(weights[:, 0], scales[0, :3], bias[0]),
        lambda: Dense(weights[:, 0], scales[0], bias[0])(values),
        lambda: Lstm(weights[:4], scales, bias, False),
        lambda: lstm(values[:, :7], np.array([0, 3], np.int32), out),
        lambda: lstm(values, np.array([0, 4], np.int32), out),
        lambda: lstm(values, np.array([0, 5, 3], np.int32), out),
    ):
        with pytest.raises(ValueError):
            wrong()
