"""Pickles work for a cluster. Models and batches hold C structures, so they travel in their file formats."""

import io
import pickle
import tempfile
from pathlib import Path
from typing import Any

from arcwise import storage
from arcwise._core.batch import Batch
from arcwise.pipeline import Pipeline, load_pipeline
from arcwise.treebank import read_text


def pack(value: object) -> bytes:
    """For `pickle.loads`. A batch keeps its sentences, but not their places in files."""
    stream = io.BytesIO()
    _Pickler(stream, pickle.HIGHEST_PROTOCOL).dump(value)
    return stream.getvalue()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        if isinstance(value, Batch):
            text = value.select(range(value.n_sentences)).text
            return read_text, (text, f"the sentences kept from {', '.join(value.files)}")
        if isinstance(value, Pipeline):
            with tempfile.TemporaryDirectory() as folder:
                storage.save(value.component(), path := Path(folder, "model"))
                return _load, (path.read_bytes(),)
        return NotImplemented


def _load(model: bytes) -> Pipeline:
    """By way of a file, whose reader verifies the weights and aligns them for the kernels."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "model")).write_bytes(model)
        return load_pipeline(storage.read(path))
