"""An encoder and the projections of its vectors, as they learn. `Runtime` knows only what they export."""

from collections.abc import Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from arcwise._core.scoring.words import Words
from arcwise.neural.layers import SLOPE, STEPS, ZERO, Floats, store_chain, store_dense, weights_of
from arcwise.neural.minibatch import Minibatch
from arcwise.neural.tag_heads import TAGS
from arcwise.system.storage import Component


def to_array(tensor: Tensor) -> Floats:
    return tensor.detach().float().cpu().numpy().copy()


def assign(parameter: Tensor, values: Floats) -> None:
    """To its first rows, if it has more: those of new labels or tags."""
    parameter.data[: len(values)] = torch.tensor(values)


class Dropout(nn.Module):
    """Marks the place in a projection."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self.share = share


class Encoder(nn.Module):
    """Called with a `Minibatch`, gives [sentence, word, width + n_bare]."""

    width: int
    n_bare = 0  # further values, of the word without its context, which only the tags read
    is_bounded: bool  # are its values between -1 and 1? Only then are its projections int8.
    words_per_thread: int  # of a minibatch; with fewer, another thread only gets in the way
    is_small: bool  # then threads share a minibatch's sentences, since its products are not worth sharing
    fewest_words = 300  # in a minibatch, or updating the weights would take as long as the gradient
    rate: float | None = None  # of learning, if it has its own

    def read(self, words: Words) -> NDArray[np.integer]:
        """Prepares for minibatches of these words, and gives the length that each sentence has there."""
        raise NotImplementedError

    def export(self) -> Component:
        raise NotImplementedError


def rectified(n_inputs: int, width: int, dropout: float) -> list[nn.Module]:
    return [nn.Linear(n_inputs, width), nn.LeakyReLU(SLOPE), Dropout(dropout)]


class Network(nn.Module):
    """A projection is a sequence of linear layers, of which some are `rectified`."""

    def __init__(self, encoder: Encoder, projections: Mapping[str, nn.Sequential], dropout: float = 0) -> None:
        super().__init__()
        self.encoder, self.projections, self.dropout = encoder, dict(projections), dropout
        self.registered = nn.ModuleList(projections.values())
        self.markers = nn.Parameter(torch.randn(2, encoder.width + encoder.n_bare) * 0.2)

    def forward(self, batch: Minibatch) -> dict[str, Tensor]:
        """Each projection as [sentence, token, width]. As in `Words.table`, tokens are NONE, ROOT, then the words."""
        encoded = self.encoder(batch)
        markers = self.markers.tanh().to(encoded.dtype).expand(len(encoded), -1, -1)
        tokens = batch.dropout(torch.cat([markers, encoded], dim=1), self.dropout)
        in_context = tokens[..., : self.encoder.width].contiguous()
        vectors = {name: tokens if name == TAGS else in_context for name in self.projections}
        for name, projection in self.projections.items():
            for module in projection:
                rows = vectors[name]
                vectors[name] = batch.dropout(rows, module.share) if isinstance(module, Dropout) else module(rows)
        return vectors

    def export(self) -> Component:
        markers, chains = to_array(self.markers.tanh()), {}
        for name, projection in self.projections.items():
            layers: list[Component] = []
            for module in projection:
                if isinstance(module, nn.Linear):
                    weights = to_array(module.weight), to_array(module.bias)
                    layers.append(store_dense(*weights, is_exact=not self.encoder.is_bounded))
                elif isinstance(module, nn.LeakyReLU):
                    layers[-1].meta["rectified"] = True
            chains[name] = store_chain(layers)
        arrays = {"markers": (np.rint(markers * STEPS) + ZERO).astype(np.uint8) if self.encoder.is_bounded else markers}
        parts = {"encoder": self.encoder.export(), "projections": Component("projections", parts=chains)}
        return Component("network", arrays=arrays, parts=parts)

    def restore(self, component: Component, dropout: float = 0) -> None:
        """Takes the markers and the projections that `export` gave."""
        markers = component.arrays["markers"].astype(np.float32)
        assign(
            self.markers,
            np.arctanh(((markers - ZERO) / STEPS if self.encoder.is_bounded else markers).clip(-0.999, 0.999)),
        )
        for name, chain in component.part("projections").parts.items():
            self.projections[name] = nn.Sequential()
            for layer in chain.parts.values():
                weight, bias = weights_of(layer)
                modules = rectified(weight.shape[1], len(bias), dropout)
                for parameter, values in zip(modules[0].parameters(), (weight, bias), strict=True):
                    assign(parameter, values)
                self.projections[name].extend(modules if layer.meta["rectified"] else modules[:1])
        self.registered = nn.ModuleList(self.projections.values())
