"""Cuts running text into blocks that are tokenized each alone. Where they end never changes the result."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcwise._core.text.scanner import count_lines
from arcwise.errors import DataError
from arcwise.system.threads import Pause
from arcwise.treebank.blocks import Block, Place
from arcwise.treebank.line_map import LineMap

PROSE_BYTES = 64 << 10  # of a block, which makes about BLOCK_BYTES of CoNLL-U
WINDOW = 2 << 10  # at the end of a block, where a longer paragraph is cut
LONGEST_LINE = 1 << 20  # of one sentence a line, and of any white space

_LINE_END = re.compile(rb"[\r\n]")


class Tokenized(NamedTuple):
    conllu: bytes
    line_map: LineMap
    n_sentences: NDArray[np.int32]  # up to the end of each document


class Tokenizing(ABC):
    """A paragraph ends at `n_line_ends` of them: 2 in running text, and 1 where each line is a sentence."""

    @abstractmethod
    def tokenize(self, block: Block, ends: NDArray[np.int32], n_line_ends: int, has_ranges: bool) -> Tokenized:
        """The block's documents end at `ends`."""

    @abstractmethod
    def likeliest_start(self, text: bytes | bytearray) -> int:
        """Of a sentence, well inside the text; 0 if it has no two tokens."""


def cut_prose(
    chunks: Iterable[bytes | Pause], name: str, place: Place, tokenizer: Tokenizing, n_line_ends: int
) -> Iterator[Block | Pause]:
    """Blocks of whole paragraphs. A paragraph longer than a block is cut at places that depend on its own text alone.

    Every block has a word, to keep its white space with.
    """
    from arcwise._core.prose.units import last_paragraph, next_word

    pending, line = bytearray(), 1

    def take(size: int, *, ends_paragraph: bool, is_last: bool = False) -> Block:
        nonlocal place, line
        block = Block(pending[:size], name, line, place=place._replace(is_last=is_last))
        del pending[:size]
        line_start = max(block.text.rfind(b"\n"), block.text.rfind(b"\r")) + 1
        column = _n_points(block.text[line_start:]) + (0 if line_start else place.column)
        place = place._replace(
            offset=place.offset + _n_points(block.text), column=column, opens_paragraph=ends_paragraph
        )
        line += count_lines(block.text)
        return block

    def take_full() -> Iterator[Block]:
        # A code point that is still incomplete could be white space.
        while (after := next_word(pending, (first := next_word(pending, 0)) + PROSE_BYTES)) < len(pending) - 4:
            if end := last_paragraph(pending, first, after, n_line_ends):
                yield take(end, ends_paragraph=True)
            elif n_line_ends > 1:
                start = next_word(pending, first + PROSE_BYTES - WINDOW)
                found = tokenizer.likeliest_start(pending[start:after]) if start < after else 0
                yield take(start + found if found else after, ends_paragraph=False)
            elif (match := _LINE_END.search(pending, after)) and (after := next_word(pending, match.start())) < len(
                pending
            ) - 4:
                yield take(last_paragraph(pending, first, after, 1), ends_paragraph=True)
            else:
                break
        if len(pending) > LONGEST_LINE + PROSE_BYTES:
            what = "white space" if n_line_ends > 1 else "one line, or white space,"
            raise DataError(
                f"{what} goes on for over {LONGEST_LINE >> 20} MB from here; shorten it", file=name, line=line
            )

    for chunk in chunks:
        if isinstance(chunk, Pause):
            stop = len(pending.rstrip(b"\r")) if pending.endswith(b"\r") else len(pending)
            if end := last_paragraph(pending, next_word(pending, 0), stop, n_line_ends):
                yield take(end, ends_paragraph=True)
            yield chunk
        else:
            pending += chunk
            yield from take_full()
    if next_word(pending, 0) < len(pending):
        yield take(len(pending), ends_paragraph=True, is_last=True)


def _n_points(text: bytearray) -> int:
    return len(text) if text.isascii() else int(np.count_nonzero(np.frombuffer(text, np.int8) >= -64))
