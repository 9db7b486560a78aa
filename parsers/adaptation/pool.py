"""Text that teachers have labelled, kept on disk block by block: it is labelled once, and may outgrow the memory."""

import math
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import xxhash
from numpy.typing import NDArray

from arcwise.adaptation.labelling import Labelled, Labeller, draw_sample, length_weights
from arcwise.errors import DataError
from arcwise.learning import Job
from arcwise.learning.checkpoints import BLOCK_SUFFIX
from arcwise.learning.job import Stream
from arcwise.pipeline import Doc
from arcwise.system import storage
from arcwise.system.storage import CHECKPOINT, Component
from arcwise.treebank import OWN_TEXT, Batch, ReadOptions, Source, Trees, map_batches, read_text
from arcwise.treebank.keys import sentence_keys

HELD_WORDS = 2_000_000  # in memory at once, unless the user asks for more


class _Result(NamedTuple):
    name: str
    block: Component | None  # None if the folder has it
    skipped: list[DataError]


@dataclass(frozen=True)
class _Worker:
    labeller: Labeller
    identity: bytes
    known: frozenset[str]

    def __call__(self, batch: Batch) -> _Result:
        name = xxhash.xxh3_128_hexdigest(self.identity + batch.text) + BLOCK_SUFFIX
        if name in self.known:
            return _Result(name, None, [])
        own = self.labeller.label(batch)
        text = np.frombuffer(zlib.compress(Doc.of_trees(own.trees).to_bytes(), 1), np.uint8)
        meta = {key: getattr(own, key) for key in ("n_sentences", "n_selected", "n_untagged")}
        meta["n_words"] = own.trees.batch.n_words
        return _Result(name, Component("block", meta, {"text": text, "n_by_length": own.n_by_length}), own.skipped)


@dataclass(frozen=True)
class Pool:
    paths: list[Path]
    sizes: NDArray[np.int64]  # in words
    n_sentences: NDArray[np.int64]
    seed: int

    @classmethod
    def fill(cls, folder: Path, text: Sequence[Source], labeller: Labeller, reading: ReadOptions, job: Job) -> Self:
        """A block's name is a hash of its text and of how it is labelled, so a later run finds it again."""
        folder.mkdir(exist_ok=True)
        known = frozenset(path.name for path in folder.glob(f"*{BLOCK_SUFFIX}"))
        worker, sizes = _Worker(labeller, labeller.identity().encode(), known), dict[Path, tuple[int, int]]()
        job.progress.start("labelling", None, "words")
        for name, block, skipped in map_batches(text, worker, reading, threads=job.threads, cluster=job.cluster):
            for error in skipped:
                job.progress.warn(f"skipped {error}")
            if block:
                storage.save(block, folder / name, CHECKPOINT)
            block = block or storage.read(folder / name, CHECKPOINT)
            sizes[folder / name] = block.meta["n_words"], block.meta["n_selected"]
            job.progress.advance(int(block.arrays["n_by_length"].sum()))
        n_words, n_sentences = np.array(list(sizes.values()), np.int64).reshape(-1, 2).T
        return cls(list(sizes), n_words, n_sentences, job.seed)

    def digest(self) -> str:
        return xxhash.xxh3_64_hexdigest("".join(path.name for path in self.paths).encode())

    def blocks(self, numbers: Iterable[int] | None = None) -> Iterator[Labelled]:
        for path in self.paths if numbers is None else (self.paths[number] for number in numbers):
            block = storage.read(path, CHECKPOINT)
            batch = read_text(zlib.decompress(block.arrays["text"].data), str(path), OWN_TEXT)
            counts: dict[str, Any] = {key: value for key, value in block.meta.items() if key != "n_words"}
            trees, keys = Trees.from_columns(batch), sentence_keys(batch, self.seed)
            yield Labelled(trees, keys, **counts, n_by_length=block.arrays["n_by_length"].copy(), skipped=[])

    def stream(self, sample: Doc, max_words: float, weight: float) -> Stream:
        """Of random blocks, up to `max_words`. Each pass deals them into parts anew."""
        order = np.random.RandomState(self.seed % 2**32).permutation(len(self.paths))
        chosen = order[self.sizes[order].cumsum() <= max_words]
        n_words = int(self.sizes[chosen].sum())
        n_parts = math.ceil(n_words / HELD_WORDS)

        def part(number: int) -> tuple[Doc, NDArray[np.float64]]:
            dealt = np.random.RandomState([self.seed % 2**32, number // n_parts]).permutation(chosen)
            own = draw_sample(self.blocks(dealt[number % n_parts :: n_parts].tolist()), n_words)
            return Doc.of_trees(own.trees), weight * length_weights(own)

        return Stream(sample, int(self.n_sentences[chosen].sum()), n_words, n_parts, part)
