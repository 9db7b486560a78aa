"""AdamW on the clipped sum of several threads' gradients."""

from collections.abc import Collection, Mapping, Sequence
from functools import reduce

import torch
from torch import Tensor, nn

from arcwise.system.storage import Component

LARGEST_GRADIENT = 1.0

type Gradients = Sequence[Tensor | None]  # one for each weight


class Optimiser:
    def __init__(self, weights: Sequence[Tensor], in_encoder: Collection[Tensor], decay: float) -> None:
        self.weights = weights
        groups = [{"params": [own for own in weights if (own in in_encoder) == wanted]} for wanted in (False, True)]
        self._adam = torch.optim.AdamW(groups, betas=(0.9, 0.95), weight_decay=decay, fused=True)
        self._dense: dict[Tensor, Tensor] = {}

    def step(self, shares: Sequence[Gradients], rate: float, encoder_rate: float) -> None:
        for weight, *parts in zip(self.weights, *shares, strict=True):
            weight.grad = self._sum(weight, [part for part in parts if part is not None])
        norm = nn.utils.get_total_norm([weight.grad for weight in self.weights if weight.grad is not None])
        # The fused optimiser divides by this as it goes, which saves a pass through the gradients.
        self._adam.grad_scale = (norm / LARGEST_GRADIENT).clamp(min=1)  # type: ignore[attr-defined]
        self._adam.param_groups[0]["lr"], self._adam.param_groups[1]["lr"] = rate, encoder_rate
        self._adam.step()
        self._adam.zero_grad()

    def _sum(self, weight: Tensor, parts: list[Tensor]) -> Tensor | None:
        if parts and parts[0].is_sparse:
            # In memory that is kept, since the system would have to map and clear a large table's anew in each step.
            if weight not in self._dense:
                self._dense[weight] = torch.empty_like(weight)
            return reduce(Tensor.add_, parts, self._dense[weight].zero_())
        return sum(parts[1:], parts[0]).contiguous() if parts else None

    def state(self) -> dict[str, Component]:
        """With the weights themselves."""
        states = ({"value": weight, **self._adam.state[weight]} for weight in self.weights)
        return {
            str(number): Component("weight", arrays={key: own.detach().cpu().numpy() for key, own in tensors.items()})
            for number, tensors in enumerate(states)
        }

    def restore(self, state: Mapping[str, Component]) -> None:
        for weight, saved in zip(self.weights, state.values(), strict=True):
            tensors = {key: torch.tensor(array, device=weight.device) for key, array in saved.arrays.items()}
            weight.data.copy_(tensors.pop("value"))
            self._adam.state[weight] = tensors
