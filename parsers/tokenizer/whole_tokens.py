"""Tokens that are never cut: web and e-mail addresses, and those that the user lists."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

LONGEST_ADDRESS = 2000  # bytes

_CHARACTERS = r"[\w\-.~:/?#@!$&'*+,;=%|]"
_REST_OF_URL = re.compile(
    rf"(?:{_CHARACTERS}*(?:\({_CHARACTERS}*\)|\[{_CHARACTERS}*\]))*(?:{_CHARACTERS}*[\w/=#%+~])?…?"
)
_NO_SPACE = re.compile(rb"\S{1,%d}" % LONGEST_ADDRESS)
# What is sought, what must precede it when read backwards, and what must follow; None is the rest of a URL.
_ADDRESSES = (
    (b"://", re.compile(rb"[A-Za-z]{2,16}"), None),
    (b"www.", re.compile(rb"(?![\w./@-])"), None),
    (
        b"@",
        re.compile(rb"\.{0,3}\w(?:[\w+-]|\.(?!\.))*(?<=\w)"),
        re.compile(rb"(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,24}"),
    ),
)


class WholeTokens:
    def __init__(self, listed: Sequence[str], abbreviations: Sequence[str]) -> None:
        self._abbreviations = {form.encode() for form in abbreviations}
        forms = sorted(self._abbreviations.union(map(str.encode, listed)), key=lambda form: (-len(form), form))
        self._listed = re.compile(b"|".join(map(re.escape, forms))) if forms else None

    def find(self, text: bytes | bytearray, ends: NDArray[np.int32]) -> tuple[NDArray[np.int32], list[int]]:
        """Spans of bytes, in order and apart, and where the abbreviations among them end."""
        spans = [span for start, stop in pairwise([0, *ends.tolist()]) for span in self._find_listed(text, start, stop)]
        abbreviated = [stop for start, stop in spans if bytes(text[start:stop]) in self._abbreviations]
        kept: list[tuple[int, int]] = []
        for span in sorted([*spans, *_find_addresses(text, ends)], key=lambda span: (span[0], -span[1])):
            if not kept or kept[-1][1] <= span[0]:
                kept.append(span)
        return np.array(kept, np.int32).reshape(-1, 2), abbreviated

    def _find_listed(self, text: bytes | bytearray, start: int, stop: int) -> Iterator[tuple[int, int]]:
        at = start
        while self._listed and (match := self._listed.search(text, at, stop)):
            if _is_inside_word(text, match.start(), start, stop) or _is_inside_word(text, match.end(), start, stop):
                at = match.start() + 1
            else:
                yield match.span()
                at = match.end()


def _is_inside_word(text: bytes | bytearray, at: int, start: int, stop: int) -> bool:
    """Scripts without case may have no spaces either, so a word can start anywhere in them."""
    before, after = text[max(at - 4, start) : at], text[at : min(at + 4, stop)]
    pair = before.decode(errors="ignore")[-1:] + after.decode(errors="ignore")[:1]
    return len(pair) == 2 and all(own.isdigit() or own.lower() != own.upper() for own in pair)


def _find_addresses(text: bytes | bytearray, ends: NDArray[np.int32]) -> Iterator[tuple[int, int]]:
    for sought, before, after in _ADDRESSES:
        at = 0
        while (found := text.find(sought, at)) >= 0:
            document = int(ends.searchsorted(found, "right"))
            start, stop = int(ends[document - 1]) if document else 0, int(ends[document])
            head, at = before.match(text[max(found - 64, start, at) : found][::-1]), found + len(sought)
            if not head or not (tail := (after or _NO_SPACE).match(text, at, stop)):
                continue
            size = len(tail[0])
            if not after and (rest := _REST_OF_URL.match(tail[0].decode(errors="replace"))):
                size = len(rest[0].encode())
            if size:
                at += size
                yield found - head.end(), at
