"""Turns gradients into steps: Muon for a small network's hidden layers, and AdamW for all other weights."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial, reduce

import torch
from torch import Tensor, nn

from arcwise.neural.minibatch import low_precision
from arcwise.system.helpers import Helpers
from arcwise.system.storage import Component

LARGEST_GRADIENT = 1.0
MOMENTUM = 0.95
# Five rounds of this odd polynomial bring a matrix's singular values near 1 (Jordan et al. 2024).
N_ROUNDS, POLYNOMIAL = 5, (3.4445, -4.775, 2.0315)
USUAL_STEP = 0.2  # of AdamW, as a share of its rate; Muon's steps are made as large (Liu et al. 2025)

type Gradients = Sequence[Tensor | None]  # one for each weight


class Optimiser:
    """PyTorch's own Muon takes one matrix at a time, and bfloat16 even on a CPU that can only emulate it."""

    def __init__(
        self, weights: Sequence[Tensor], in_encoder: Collection[Tensor], hidden: Collection[Tensor], decay: float
    ) -> None:
        self.weights, self.decay = weights, decay
        rest = [weight for weight in weights if weight not in hidden]
        groups = [{"params": [own for own in rest if (own in in_encoder) == wanted]} for wanted in (False, True)]
        self._adam = torch.optim.AdamW(groups, betas=(0.9, 0.95), weight_decay=decay, fused=True)
        self._alike: defaultdict[torch.Size, list[Tensor]] = defaultdict(list)
        for weight in filter(hidden.__contains__, weights):
            self._alike[weight.shape].append(weight)
        self._momenta = {weight: torch.zeros_like(weight) for own in self._alike.values() for weight in own}
        self._dense: dict[Tensor, Tensor] = {}

    def step(self, shares: Sequence[Gradients], rate: float, encoder_rate: float, helpers: Helpers) -> None:
        """By the sum of the threads' gradients."""
        for weight, *parts in zip(self.weights, *shares, strict=True):
            weight.grad = self._sum(weight, [part for part in parts if part is not None])
        norm = nn.utils.get_total_norm([weight.grad for weight in self.weights if weight.grad is not None])
        # The fused optimiser divides by this as it goes, which saves a pass through the gradients.
        self._adam.grad_scale = excess = (norm / LARGEST_GRADIENT).clamp(min=1)  # type: ignore[attr-defined]
        self._adam.param_groups[0]["lr"], self._adam.param_groups[1]["lr"] = rate, encoder_rate
        steps: list[Callable[[], object]] = [partial(self._muon, own, excess, rate) for own in self._alike.values()]
        list(helpers.start([self._adam.step, *steps]))
        for weight in self.weights:
            weight.grad = None

    def _sum(self, weight: Tensor, parts: list[Tensor]) -> Tensor | None:
        if parts and parts[0].is_sparse:
            # In memory that is kept, since the system would have to map and clear a large table's anew in each step.
            if weight not in self._dense:
                self._dense[weight] = torch.empty_like(weight)
            return reduce(Tensor.add_, parts, self._dense[weight].zero_())
        return sum(parts[1:], parts[0]).contiguous() if parts else None

    @torch.no_grad()
    def _muon(self, weights: list[Tensor], excess: Tensor, rate: float) -> None:
        if not (weights := [weight for weight in weights if weight.grad is not None]):
            return
        gradients = torch.stack([weight.grad for weight in weights if weight.grad is not None]).div_(excess)
        for weight, gradient in zip(weights, gradients, strict=True):
            gradient.lerp_(self._momenta[weight].lerp_(gradient, 1 - MOMENTUM), MOMENTUM)
        for weight, step in zip(weights, orthogonalised(gradients), strict=True):
            weight.mul_(1 - rate * self.decay).sub_(step, alpha=rate * USUAL_STEP * max(weight.shape) ** 0.5)

    def state(self) -> dict[str, Component]:
        """With the weights themselves."""
        return {
            str(number): Component("weight", arrays={key: own.detach().cpu().numpy() for key, own in tensors.items()})
            for number, tensors in enumerate(map(self._tensors, self.weights))
        }

    def restore(self, state: Mapping[str, Component]) -> None:
        for weight, saved in zip(self.weights, state.values(), strict=True):
            tensors = {key: torch.tensor(array, device=weight.device) for key, array in saved.arrays.items()}
            weight.data.copy_(tensors.pop("value"))
            if weight in self._momenta:
                self._momenta[weight] = tensors["momentum"]
            else:
                self._adam.state[weight] = tensors

    def _tensors(self, weight: Tensor) -> dict[str, Tensor]:
        own = {"momentum": self._momenta[weight]} if weight in self._momenta else self._adam.state[weight]
        return {"value": weight, **own}


def orthogonalised(matrices: Tensor) -> Tensor:
    """[matrix, row, column], with the same singular vectors, and all but the tiniest singular values near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    first, third, fifth = POLYNOMIAL
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    with low_precision(matrices.device):
        for _ in range(N_ROUNDS):
            square = matrices @ matrices.mT
            factor = torch.baddbmm(square, square, square, beta=third, alpha=fifth)
            matrices = torch.baddbmm(matrices, factor, matrices, beta=first)
    return matrices
