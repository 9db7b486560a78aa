import numpy as np
import pytest

torch = pytest.importorskip("torch")


def weights_after(parts):
    from arcwise.neural.optimiser import Optimiser

    random = torch.Generator().manual_seed(0)
    weights = [torch.randn(shape, generator=random, requires_grad=True) for shape in [(8, 4), (8, 4), (3,)]]
    optimiser = Optimiser(weights, {weights[1]}, 0.1)
    for _ in range(3):
        dense, table = (torch.randn(own.shape, generator=random) for own in weights[:2])
        optimiser.step([[dense * part, (table * part).to_sparse(1), None] for part in parts], 0.1, 0.2)
    return [own.detach().numpy() for own in weights]


def test_steps_depend_on_the_sum_of_the_threads_gradients_alone():
    whole, shared, partial = weights_after([1]), weights_after([2, -1]), weights_after([-1])
    assert all(np.array_equal(a, b) for a, b in zip(whole, shared, strict=True))
    assert [np.allclose(a, b) for a, b in zip(whole, partial, strict=True)] == [False, False, True]
