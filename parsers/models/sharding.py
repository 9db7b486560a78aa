"""Parses a share of the input. A cluster's workers read and write their own parts of it, if they see the files."""

import os
import tempfile
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from arcwise.errors import ArcwiseError, DataError
from arcwise.models.reporting import Outcome
from arcwise.system.files import FilePath, Output, is_stream, scratch_file
from arcwise.system.threads import Threads, Workers
from arcwise.treebank import Batch, ReadOptions, Source, map_batches, source_name
from arcwise.treebank.reader import alike, map_blocks
from arcwise.treebank.shards import Shard, ShardReader, first_seekable

SMALLEST_PART, LARGEST_PART = 1 << 20, 16 << 20  # bytes of input
USUAL_PARTS = 64

type Annotate = Callable[[Batch], Outcome[bytes]]


def map_share(
    annotate: Annotate,
    inputs: Sequence[Source],
    shard: Shard | None,
    options: ReadOptions,
    workers: Workers,
    output: Output,
    target: FilePath | None,
    *,
    keeps_columns: bool,
) -> Generator[Outcome[bytes]]:
    """`target` names the output. Closing this removes the workers' files."""
    if not isinstance(workers, Threads) and (files := _Files.of(annotate, inputs, options, keeps_columns)):
        is_shared = yield from files.map(shard or Shard(1, 1), workers, target)
        if is_shared:
            output.had_input = True
            return
    if shard:
        output.had_input |= yield from _map_shard(annotate, inputs, shard, options, workers, keeps_columns)
    else:
        yield from map_batches(inputs, annotate, options, threads=1, cluster=workers, keeps_columns=keeps_columns)


def _map_shard(
    annotate: Annotate,
    inputs: Sequence[Source],
    shard: Shard,
    options: ReadOptions,
    workers: Workers,
    keeps_columns: bool,
) -> Generator[Outcome[bytes], None, bool]:
    """Returns whether the inputs hold anything."""
    with ExitStack() as streams:
        reader = ShardReader(shard, options, streams)
        blocks = reader.blocks(inputs)
        try:
            for outcome in map_blocks(alike(blocks) if keeps_columns else blocks, annotate, options, workers):
                for skipped in outcome.skipped:
                    reader.correct(skipped)
                yield outcome
        except DataError as error:
            reader.correct(error)
            raise
        return reader.n_bytes > 0


@dataclass(frozen=True)
class _Files:
    """Called on a worker, it writes a part's results to a file, and gives their sizes; None if it sees other files."""

    annotate: Annotate
    names: dict[str, str]  # as the user gave them, by their absolute paths
    paths: list[str]
    stamps: list[tuple[int, int]]
    options: ReadOptions

    @classmethod
    def of(cls, annotate: Annotate, inputs: Sequence[Source], options: ReadOptions, keeps_columns: bool) -> Self | None:
        """None unless each input can be entered in the middle."""
        if options.skip_invalid:  # to number a skipped line, each part would count all the lines before it
            return None
        firsts = []
        for source in inputs:
            if not (first := first_seekable(source, options)):
                return None
            firsts.append(first._replace(text=bytearray()))
        if keeps_columns:
            list(alike(firsts))
        paths = [os.path.abspath(source_name(source)) for source in inputs]
        return cls(annotate, dict(zip(paths, map(source_name, inputs), strict=True)), paths, _stamps(paths), options)

    def map(self, shard: Shard, workers: Workers, target: FilePath | None) -> Generator[Outcome[bytes], None, bool]:
        """Returns False, having done nothing, if the share is small or the first worker cannot see the files."""
        size = sum(size for size, _ in self.stamps) // shard.n_shards
        n_parts = size // min(max(size // USUAL_PARTS, SMALLEST_PART), LARGEST_PART)
        if n_parts < 2:
            return False
        is_file = target is not None and os.fspath(target) != "-" and not is_stream(target)
        folder = Path(target).resolve().parent if target and is_file else Path(tempfile.gettempdir())
        in_hand: deque[tuple[Shard, Path, ExitStack]] = deque()

        def tasks() -> Iterator[tuple[Shard, Path]]:
            for number in range(1, n_parts + 1):
                part = Shard((shard.number - 1) * n_parts + number, shard.n_shards * n_parts)
                path, held = folder / f".arcwise-{os.urandom(8).hex()}.part", ExitStack()
                in_hand.append((part, path, held))
                held.enter_context(scratch_file(path, 0o600, folder))
                yield part, path

        try:
            for number, outcomes in enumerate(workers.map(self, tasks())):
                part, path, held = in_hand[0]
                if outcomes is None and number == 0:
                    return False
                if outcomes is None and (outcomes := self((part, path))) is None:
                    raise DataError("changed while it was being read", file=", ".join(self.names.values()))
                with open(path, "rb") as file:
                    yield from (Outcome(file.read(own.result), own.file, own.counts, own.skipped) for own in outcomes)
                in_hand.popleft()
                held.close()
        finally:
            for *_, held in in_hand:
                held.close()
        return True

    def __call__(self, task: tuple[Shard, Path]) -> list[Outcome[int]] | None:
        part, path = task
        if not os.access(path, os.W_OK) or _stamps(self.paths) != self.stamps:
            return None
        try:
            with open(path, "r+b") as file:  # a task that is redone writes the same bytes
                return [
                    Outcome(file.write(own.result), self.names[own.file], own.counts, [])
                    for own in _map_shard(self.annotate, self.paths, part, self.options, Threads(1), False)
                ]
        except DataError as error:
            error.file = self.names.get(error.file or "", error.file)
            raise
        except OSError as error:
            raise ArcwiseError(f"a worker cannot write {path}: {error.strerror}") from None


def _stamps(paths: Sequence[str]) -> list[tuple[int, int]]:
    """Each file's size and time, or nothing if one cannot be read."""
    if not all(os.access(path, os.R_OK) for path in paths):
        return []
    return [(status.st_size, int(status.st_mtime)) for status in map(os.stat, paths)]
