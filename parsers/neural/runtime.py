"""A trained network without PyTorch: from words to the vectors that the dense scorers read."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.words import Words
from arcwise.features import Layout
from arcwise.neural.bilstm import BiLstm
from arcwise.neural.extras import require_parsing, require_torch
from arcwise.neural.layers import Chain, Floats
from arcwise.neural.tag_heads import TAGS, TagHeads
from arcwise.pipeline.stage import CPU
from arcwise.system.storage import Component
from arcwise.treebank import Field


class Encoder(Protocol):
    dtype: type
    n_bare: int  # the last values of a row, which only the tags read

    def encode(self, words: Words) -> NDArray[Any]:
        """A row for each word."""


class Runtime:
    """Loads what `Network.export` made, to compute the projections called `names`, and that for tags if it has one."""

    def __init__(self, component: Component, layout: Layout, names: Sequence[str]) -> None:
        self.component, self.layout = component, layout
        self.encoder = _load_encoder(component.part("encoder"), layout)
        self.markers = component.array("markers", self.encoder.dtype, 2, None)
        self.tags = TagHeads.load(component.parts[TAGS]) if TAGS in component.parts else None
        stored = component.part("projections")
        self.projections = {name: Chain(stored.part(name)) for name in [*names, *[TAGS] * bool(self.tags)]}
        self._on_devices: dict[str, Callable[[Words], dict[str, Floats]]] = {}
        self._lock = threading.Lock()

    def vectors(self, words: Words, device: str = CPU) -> dict[str, Floats]:
        """For each projection, a row for each row of `words.table`. Safe to call from several threads at once."""
        if device != CPU and words.n_sentences:
            return self._on(device)(words)
        tokens: NDArray[Any] = np.empty((len(words.table), self.markers.shape[1]), self.encoder.dtype)
        if words.n_sentences:
            tokens[words.word_tokens()] = self.encoder.encode(words)
        firsts = words.starts[:-1] + 2 * np.arange(words.n_sentences)
        tokens[firsts], tokens[firsts + 1] = self.markers
        in_context = np.ascontiguousarray(tokens[:, : tokens.shape[1] - self.encoder.n_bare])
        return {name: chain(tokens if name == TAGS else in_context) for name, chain in self.projections.items()}

    def _on(self, device: str) -> Callable[[Words], dict[str, Floats]]:
        with self._lock:
            if device not in self._on_devices:
                require_torch(f"parsing on {device}")
                from arcwise.neural.devices import DeviceRuntime

                self._on_devices[device] = DeviceRuntime(self.component, self.layout, device).vectors
            return self._on_devices[device]


def _load_encoder(component: Component, layout: Layout) -> Encoder:
    if component.kind == "bilstm":
        return BiLstm(component, layout)
    require_parsing()
    from arcwise.neural.transformer import Transformer

    layout.column(Field.FORM)
    return Transformer(component)
