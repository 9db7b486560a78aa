"""Runs a fine-tuned encoder."""

import math

import numpy as np

from arcwise._core.scoring.words import Words
from arcwise.neural.layers import Floats
from arcwise.neural.onnx_graph import compile_graph
from arcwise.neural.pieces import Cutter, Windows
from arcwise.system.storage import Component

PIECES_AT_ONCE = 320


class Transformer:
    """Only windows of the same length run together: padding would change the order of sums."""

    dtype: type = np.float32
    n_bare = 0

    def __init__(self, component: Component) -> None:
        self.table = component.array("pieces", np.int8, None, None)
        self.scales = component.array("pieces.scale", np.float32, len(self.table), 1)
        self.cutter = Cutter.load(component, len(self.table))
        self._run = compile_graph(component.part("graph"), component.part("weights").arrays, component.part("layers"))

    def encode(self, words: Words) -> Floats:
        assert words.batch is not None
        return self.encode_windows(self.cutter.cut(words.batch))

    def encode_windows(self, windows: Windows) -> Floats:
        sizes = windows.lengths + 2
        firsts, encoded = sizes.cumsum() - sizes, None
        for size in np.unique(sizes).tolist():
            alike = np.flatnonzero(sizes == size)
            for chosen in np.array_split(alike, math.ceil(len(alike) * size / PIECES_AT_ONCE)):
                pieces = self.cutter.padded(windows, chosen).clip(0, len(self.table) - 1).astype(np.int64)
                rows = self._run(pieces, self.table[pieces] * self.scales[pieces])
                encoded = np.empty((sizes.sum(), rows.shape[-1]), np.float32) if encoded is None else encoded
                encoded[firsts[chosen, None] + np.arange(size)] = rows
        assert encoded is not None
        first, last = (firsts[windows.owners] + windows.places).T
        return np.asarray((encoded[first] + encoded[last]) / 2)
