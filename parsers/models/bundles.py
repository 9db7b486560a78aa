"""Many small texts as one batch, and a `Doc` for each again."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from arcwise._core.compare.vocabulary import line_numbers
from arcwise._core.text.scanner import count_lines
from arcwise.errors import DataError
from arcwise.models.reporting import Outcome
from arcwise.pipeline import Doc
from arcwise.treebank import Batch, ReadOptions, read_text
from arcwise.treebank.blocks import BLOCK_BYTES, Block, Place
from arcwise.treebank.prose import PROSE_BYTES
from arcwise.treebank.reader import scan_prose

GROWTH = 4  # of each bundle over the last, so that the first result comes at once


@dataclass(frozen=True)
class Bundle:
    texts: list[bytes]  # each ends in a blank line, unless they are prose
    options: ReadOptions
    n_before: int  # texts in earlier bundles

    def annotate(self, annotate: Callable[[Batch], Outcome[Doc]]) -> Outcome[list[Doc]]:
        if self.options.n_line_ends:
            batch, stops = self._read_prose()
            return self._divided(annotate(batch), batch, stops)
        last_lines = list(accumulate(map(count_lines, self.texts)))
        try:
            batch = read_text(b"".join(self.texts), "texts", self.options)
            outcome = annotate(batch)
        except DataError as error:
            self._relocate(error, last_lines)
            raise
        for skipped in outcome.skipped:
            self._relocate(skipped, last_lines)
        return self._divided(
            outcome, batch, line_numbers(batch)[batch.starts[:-1]].searchsorted([0, *last_lines], "right")
        )

    def _read_prose(self) -> tuple[Batch, NDArray[np.intp]]:
        """Each text is read alone if one needs cutting into blocks, or naming in a message."""
        if max(map(len, self.texts)) <= PROSE_BYTES:
            block = Block(bytearray().join(self.texts), "texts", 1, place=Place())
            with suppress(DataError):
                batch, counts = scan_prose(block, list(accumulate(map(len, self.texts))), self.options)
                if not batch.problems:
                    return batch, np.insert(counts, 0, 0)
        numbered = enumerate(self.texts, self.n_before + 1)
        batches = [read_text(text, f"text {number}", self.options) for number, text in numbered]
        return Batch.concatenate(batches), np.cumsum([0, *(batch.n_sentences for batch in batches)])

    def _divided(self, outcome: Outcome[Doc], batch: Batch, stops: NDArray[np.intp]) -> Outcome[list[Doc]]:
        doc = outcome.result
        if doc.batch.n_sentences != batch.n_sentences:  # each has several trees
            ranks = [doc.batch.comments(i)[-2:-1] for i in range(doc.batch.n_sentences)]
            is_first = [own == ["# rank = 1"] or not "".join(own).startswith("# rank") for own in ranks]
            stops = np.flatnonzero([*is_first, True])[stops]
        parts = [doc.part(start, stop) for start, stop in pairwise(stops.tolist())]
        return replace(outcome, result=parts)  # type: ignore[arg-type, return-value]

    def _relocate(self, error: DataError, last_lines: list[int]) -> None:
        place = int(np.searchsorted(last_lines, error.line or 0))
        error.file = f"text {self.n_before + place + 1}"
        error.line = error.line and error.line - (last_lines[place - 1] if place else 0)


def bundle(texts: Iterable[tuple[bytes, ReadOptions]]) -> Iterator[Bundle]:
    held: list[bytes] = []
    n_before = size = room = 0
    options = ReadOptions()
    for text, own_options in texts:
        if held and own_options is not options:
            yield Bundle(held, options, n_before)
            held, n_before, size = [], n_before + len(held), 0
        held.append(text if own_options.n_line_ends or text.endswith(b"\n\n") else text + b"\n\n")
        options, size = own_options, size + len(text) + 1
        if size >= room:
            yield Bundle(held, options, n_before)
            most = options.block_bytes * (PROSE_BYTES if options.n_line_ends else BLOCK_BYTES // 2) // BLOCK_BYTES
            held, n_before, size, room = [], n_before + len(held), 0, min(GROWTH * size, most)
    if held:
        yield Bundle(held, options, n_before)
