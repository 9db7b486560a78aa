"""An encoder and the projections of its vectors, as they learn. `runtime.Runtime` computes the same without PyTorch."""

from collections.abc import Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from arcwise._core.scoring.words import Words
from arcwise.neural.minibatch import Minibatch
from arcwise.neural.onnx_graph import SLOPE, STEP, ZERO, Arrays, quantise
from arcwise.system.storage import Component


def to_array(tensor: Tensor) -> NDArray[np.float32]:
    return tensor.detach().cpu().numpy().copy()


class SharedDropout(nn.Module):
    """Hides the same units of all the words of a sentence."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self.share = share

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        return values * functional.dropout(values.new_ones(len(values), 1, values.shape[2]), self.share)


class Encoder(nn.Module):
    """Called with a `Minibatch`, gives [sentence, word, width]."""

    width: int
    is_bounded: bool  # are its values between -1 and 1?
    rate: float | None = None  # of learning, if it has its own

    def read(self, words: Words) -> None:
        """Prepares for minibatches of these words."""
        raise NotImplementedError

    def export(self) -> Component:
        raise NotImplementedError


class Projection(nn.Module):
    """A linear layer; if `rectified`, a leaky ReLU and dropout after it; with `second`, then a layer of that width."""

    def __init__(
        self, n_inputs: int, width: int, *, rectified: bool = False, second: int = 0, dropout: float = 0
    ) -> None:
        super().__init__()
        self.first, self.dropout = nn.Linear(n_inputs, width), SharedDropout(dropout)
        self.second = nn.Linear(width, second) if second else None
        self.is_rectified = rectified or bool(second)

    def forward(self, values: Tensor) -> Tensor:
        result: Tensor = self.first(values)
        if self.is_rectified:
            result = self.dropout(functional.leaky_relu(result, SLOPE))
        if self.second is not None:
            result = self.second(result)
        return result

    def export(self, name: str) -> Arrays:
        arrays = quantise(name, to_array(self.first.weight), to_array(self.first.bias))
        if self.second is not None:
            arrays[f"{name}.second.weight"] = to_array(self.second.weight.T)
            arrays[f"{name}.second.bias"] = to_array(self.second.bias)
        return arrays


class Network(nn.Module):
    def __init__(self, encoder: Encoder, projections: Mapping[str, Projection], dropout: float) -> None:
        super().__init__()
        self.encoder, self.projections, self.dropout = encoder, dict(projections), SharedDropout(dropout)
        self.registered = nn.ModuleList(projections.values())
        self.markers = nn.Parameter(torch.randn(2, encoder.width) * 0.2)

    def forward(self, batch: Minibatch) -> dict[str, Tensor]:
        """Each projection as [sentence, token, width]. As in `Words.table`, tokens are NONE, ROOT, then the words."""
        encoded = self.encoder(batch)
        tokens = self.dropout(torch.cat([self.markers.tanh().expand(len(encoded), -1, -1), encoded], dim=1))
        return {name: projection(tokens) for name, projection in self.projections.items()}

    def export(self) -> Component:
        markers = to_array(self.markers.tanh())
        arrays: Arrays = {
            "markers": (np.rint(markers / STEP) + ZERO).astype(np.uint8) if self.encoder.is_bounded else markers
        }
        for name, projection in self.projections.items():
            arrays |= projection.export(name)
        rectified = [name for name, projection in self.projections.items() if projection.is_rectified]
        return Component("network", {"rectified": rectified}, arrays, {"encoder": self.encoder.export()})
