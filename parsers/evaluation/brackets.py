"""Bracketings, which a file gives as a comment on each sentence: `# brackets = ((1 2) (3 4))`, over word IDs."""

import re
from collections.abc import Iterator

from arcwise.treebank import Batch

COMMENT = "# brackets = "

_COMMENT_OR_FIRST_WORD = re.compile(rb"^(?:# *brackets *=(.*)|1[\t ])", re.MULTILINE)


def read_brackets(batch: Batch, n_earlier_words: int) -> Iterator[list[tuple[int, int]]]:
    """The spans of each sentence that has the comment: the first word and the one after the last, in the file."""
    starts, sentence, text = batch.starts.tolist(), 0, None
    for match in _COMMENT_OR_FIRST_WORD.finditer(batch.text):
        if match[1] is not None:
            text = match[1]
            continue
        if text is not None:
            spans = _parse(text, starts[sentence + 1] - starts[sentence])
            if spans is None:
                cause = "this sentence's brackets must pair up around rising word IDs, as in ((1 2) 3); correct them"
                raise batch.error(cause, sentence)
            offset = n_earlier_words + starts[sentence]
            yield [(offset + first, offset + stop) for first, stop in spans]
        sentence, text = sentence + 1, None


def _parse(text: bytes, n_words: int) -> list[tuple[int, int]] | None:
    ids: list[int] = [0]
    opened, spans = [], []
    for token in re.findall(rb"\d{1,9}|\S", text):
        if token == b"(":
            opened.append(len(ids))
        elif token == b")" and opened:
            if (first := opened.pop()) < len(ids):
                spans.append((ids[first] - 1, ids[-1]))
        elif token.isdigit() and ids[-1] < int(token) <= n_words:
            ids.append(int(token))
        else:
            return None
    return None if opened else spans
