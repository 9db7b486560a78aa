"""Runs a stored network in PyTorch, on a GPU or any other of its devices."""

import threading
from concurrent.futures import Future
from queue import SimpleQueue

import numpy as np
import torch

from arcwise._core.scoring.words import Words
from arcwise.errors import UsageError
from arcwise.features import Layout
from arcwise.neural.bilstm_layers import BiLstmEncoder
from arcwise.neural.extras import require_transformers
from arcwise.neural.layers import Floats
from arcwise.neural.minibatch import Minibatch, choose_device, low_precision, split_by_size
from arcwise.neural.network import Encoder, Network
from arcwise.pipeline import Doc
from arcwise.system.storage import Component
from arcwise.treebank import Batch, word_indices

MOST_PLACES = 20_000  # words or pieces at once, with their padding


def stored_encoder(component: Component, layout: Layout) -> Encoder:
    if component.kind == "bilstm":
        return BiLstmEncoder.stored(component, layout)
    require_transformers()
    from arcwise.neural.pretrained import PretrainedEncoder

    return PretrainedEncoder.stored(component)


class DeviceRuntime:
    """One thread at a time has the device, and takes along the blocks of all the threads that are waiting."""

    def __init__(self, component: Component, layout: Layout, device: str) -> None:
        self.layout, self.device = layout, choose_device(device)
        self.network = Network(stored_encoder(component.part("encoder"), layout), {})
        self.network.restore(component)
        self.network.to(self.device).eval()
        self._waiting: SimpleQueue[tuple[Words, Future[dict[str, Floats]]]] = SimpleQueue()
        self._turn = threading.Lock()

    def vectors(self, words: Words) -> dict[str, Floats]:
        """As `Runtime.vectors`."""
        result: Future[dict[str, Floats]] = Future()
        self._waiting.put((words, result))
        with self._turn:
            if not result.done():
                blocks, results = zip(*(self._waiting.get() for _ in range(self._waiting.qsize())), strict=True)
                try:
                    for own, vectors in zip(results, self._run_together(blocks), strict=True):
                        own.set_result(vectors)
                except BaseException as error:
                    for own in results:
                        own.set_exception(error)
        return result.result()

    def _run_together(self, blocks: tuple[Words, ...]) -> list[dict[str, Floats]]:
        words = self.layout.extract(Doc(Batch.concatenate(block.batch for block in blocks if block.batch)))
        np.concatenate([block.table for block in blocks], out=words.table)
        try:
            with torch.inference_mode(), low_precision(self.device):
                vectors = {name: rows.cpu().numpy() for name, rows in self._project(words).items()}
        except torch.OutOfMemoryError as error:
            raise UsageError(f"{self.device} ran out of memory; parse with --device cpu") from error
        stops = np.cumsum([len(block.table) for block in blocks]).tolist()
        return [{name: rows[a:b] for name, rows in vectors.items()} for a, b in zip([0, *stops], stops, strict=False)]

    def _project(self, words: Words) -> dict[str, torch.Tensor]:
        """The rows stay on the device until all are there, so that it never waits for a copy."""
        token_starts, vectors = words.starts + 2 * np.arange(len(words.starts), dtype=np.int32), {}
        sizes = self.network.encoder.read(words)
        order = np.argsort(sizes, kind="stable").astype(np.int32)
        for sentences in split_by_size(order, sizes[order], MOST_PLACES):
            batch = Minibatch(words, sentences, self.device)
            places = batch.tensor(word_indices(token_starts, sentences))
            for name, rows in self.network(batch).items():
                if name not in vectors:
                    vectors[name] = torch.empty(len(words.table), rows.shape[2], device=self.device)
                vectors[name][places] = batch.tokens(rows).float()
        return vectors
