import numpy as np
import pytest

torch = pytest.importorskip("torch")

from arcwise.neural.optimiser import Optimiser, orthogonalised  # noqa: E402
from arcwise.system.helpers import Helpers  # noqa: E402


@pytest.mark.parametrize("shape", [(3, 16, 40), (2, 40, 16)])
def test_orthogonalising_comes_near_the_singular_value_decomposition(shape):
    matrices = np.random.RandomState(0).normal(size=shape) * np.linspace(3, 30, shape[2])
    left, _, right = np.linalg.svd(matrices, full_matrices=False)
    found = orthogonalised(torch.tensor(matrices, dtype=torch.float32)).float().numpy()
    assert np.linalg.norm(found - left @ right, ord=2, axis=(1, 2)).max() < 0.4


def test_steps_depend_on_the_sum_of_the_threads_gradients_alone():
    def weights_after(parts):
        random = torch.Generator().manual_seed(0)
        weights = [torch.randn(shape, generator=random, requires_grad=True) for shape in [(8, 4), (8, 4), (5,), (3,)]]
        optimiser = Optimiser(weights, {weights[1]}, {weights[0]}, 0.1)
        with Helpers(len(parts)) as helpers:
            for _ in range(3):
                hidden, table, bias = (torch.randn(own.shape, generator=random) for own in weights[:3])
                shares = [[hidden * part, (table * part).to_sparse(1), bias * part, None] for part in parts]
                optimiser.step(shares, 0.1, 0.2, helpers)
        return [own.detach().numpy() for own in weights]

    whole, shared, partial = weights_after([1]), weights_after([2, -1]), weights_after([-1])
    assert all(np.array_equal(a, b) for a, b in zip(whole, shared, strict=True))
    assert [np.allclose(a, b) for a, b in zip(whole, partial, strict=True)] == [False, False, False, True]
