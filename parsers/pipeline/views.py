"""Sentences, tokens and words as Python objects, made when they are asked for."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from arcwise.drawing import sentence as drawn
from arcwise.treebank import Batch, Field, as_conllu


def _optional(cell: str) -> str | None:
    return None if cell == "_" else cell


def _items(cell: str) -> dict[str, str]:
    return {} if cell == "_" else {name: value for name, _, value in (item.partition("=") for item in cell.split("|"))}


class Word:
    """An empty cell is None, or for `feats` and `misc` an empty dict."""

    __slots__ = ("_cells", "id", "sentence")

    def __init__(self, sentence: Sentence, id: int, cells: list[str]) -> None:
        self.sentence, self.id, self._cells = sentence, id, cells

    @property
    def form(self) -> str:
        return self._cells[Field.FORM]

    @property
    def lemma(self) -> str | None:
        return "_" if self.form == self._cells[Field.LEMMA] == "_" else _optional(self._cells[Field.LEMMA])

    @property
    def upos(self) -> str | None:
        return _optional(self._cells[Field.UPOS])

    @property
    def xpos(self) -> str | None:
        return _optional(self._cells[Field.XPOS])

    @property
    def feats(self) -> dict[str, str]:
        return _items(self._cells[Field.FEATS])

    @property
    def head(self) -> int | None:
        """The ID of the head, which is 0 for the root."""
        cell = self._cells[Field.HEAD]
        return int(cell) if cell.isdecimal() and int(cell) <= len(self.sentence.words) else None

    @property
    def deprel(self) -> str | None:
        return _optional(self._cells[Field.DEPREL])

    @property
    def misc(self) -> dict[str, str]:
        return _items(self._cells[Field.MISC])

    @property
    def start(self) -> int:
        """In the document's text. A word that is spelled otherwise there has the place of its whole token."""
        return self.sentence._spans[self.id - 1][0]

    @property
    def end(self) -> int:
        return self.sentence._spans[self.id - 1][1]

    @property
    def parent(self) -> Word | None:
        return self.sentence.words[self.head - 1] if self.head else None

    @property
    def children(self) -> list[Word]:
        return list(self.sentence._dependents.get(self.id, ()))

    def __repr__(self) -> str:
        return f"<Word {self.id} {self.form!r}{''.join(f' {cell}' for cell in (self.upos, self.deprel) if cell)}>"


class Token(NamedTuple):
    """A stretch of the text: one word, or a multiword token."""

    form: str
    words: list[Word]
    misc: dict[str, str]
    start: int
    end: int


class Sentence:
    def __init__(self, siblings: Sentences, index: int) -> None:
        self._siblings, self._batch, self._index = siblings, siblings.batch, index

    @cached_property
    def words(self) -> list[Word]:
        return [Word(self, id, cells) for id, cells in enumerate(self._batch.fields(self._index), 1)]

    @cached_property
    def tokens(self) -> list[Token]:
        ranges, spans = {}, self._siblings.token_spans(self._index)
        for line in self.to_conllu().split("\n"):
            first, dash, last = line.partition("\t")[0].partition("-")
            if dash and first.isdecimal():
                ranges[int(first)] = int(last), line.split("\t")
        tokens, covered = [], 0
        for word in self.words:
            if word.id > covered:
                covered, cells = ranges.get(word.id, (word.id, word._cells))
                words = self.words[word.id - 1 : covered]
                tokens.append(Token(cells[Field.FORM], words, _items(cells[Field.MISC]), *spans[word.id - 1]))
        return tokens

    @property
    def comments(self) -> list[str]:
        """The lines as written, with their `#`."""
        return self._batch.comments(self._index)

    @property
    def text(self) -> str:
        """As its comment has it, or else as its tokens spell it."""
        for key, _, value in (line.partition("=") for line in self.comments):
            if key.split() in (["#", "text"], ["#text"]):
                return value.strip()
        return "".join(token.form + " " * (token.misc.get("SpaceAfter") != "No") for token in self.tokens).rstrip(" ")

    @property
    def root(self) -> Word | None:
        """The first word whose head is 0."""
        return next(iter(self._dependents.get(0, ())), None)

    def to_conllu(self) -> str:
        return as_conllu(self._batch, self._batch.select([self._index]).text).decode()

    @cached_property
    def _spans(self) -> list[list[int]]:
        spans = self._siblings.token_spans(self._index)
        for (start, end), shared in groupby(self.words, lambda word: spans[word.id - 1]):
            words = list(shared)
            if len(words) > 1 and "".join(word.form for word in words) == self._siblings.text[start:end]:
                for word in words:
                    spans[word.id - 1], start = [start, start + len(word.form)], start + len(word.form)
        return spans

    @cached_property
    def _dependents(self) -> dict[int | None, list[Word]]:
        dependents: dict[int | None, list[Word]] = {}
        for word in self.words:
            dependents.setdefault(word.head, []).append(word)
        return dependents

    def __repr__(self) -> str:
        return f"<Sentence {self.text[:57] + '...' if len(self.text) > 60 else self.text!r}>"

    def _repr_svg_(self) -> str:
        return draw([self])


class Sentences(Sequence[Sentence]):
    """Keeps the views that it has made, so that a word is always the same object."""

    def __init__(self, batch: Batch, indices: range) -> None:
        self.batch, self._indices = batch, indices
        self._made: dict[int, Sentence] = {}

    @cached_property
    def _rebuilt(self) -> tuple[str, NDArray[np.integer], list[int]]:
        """The text, the span of each word's token in it, and each sentence's first word."""
        from arcwise._core.prose.rebuilding import Rebuilder, Style

        batch = self.batch.select(np.arange(self._indices.start, self._indices.stop))
        text, spans = Rebuilder(Style.RAW).add(batch.text)
        if not text.isascii():
            spans = spans - np.flatnonzero(np.frombuffer(text, np.int8) < -64).searchsorted(spans).astype(np.int32)
        return text.decode(), spans, batch.starts.tolist()

    @property
    def text(self) -> str:
        return self._rebuilt[0]

    def token_spans(self, index: int) -> list[list[int]]:
        _, spans, starts = self._rebuilt
        index -= self._indices.start
        own: list[list[int]] = spans[starts[index] : starts[index + 1]].tolist()
        return own

    def __len__(self) -> int:
        return len(self._indices)

    def __iter__(self) -> Iterator[Sentence]:
        return map(self._view, self._indices)

    @overload
    def __getitem__(self, index: int) -> Sentence: ...
    @overload
    def __getitem__(self, index: slice) -> list[Sentence]: ...
    def __getitem__(self, index: int | slice) -> Sentence | list[Sentence]:
        chosen = self._indices[index]
        return self._view(chosen) if isinstance(chosen, int) else list(map(self._view, chosen))

    def _view(self, index: int) -> Sentence:
        return self._made.get(index) or self._made.setdefault(index, Sentence(self, index))

    def __repr__(self) -> str:
        return f"[{', '.join([*map(repr, self[:3]), *['...'] * (len(self) > 3)])}]"


def draw(sentences: Sequence[Sentence]) -> str:
    from arcwise.drawing import svg

    return svg.draw([drawn.of_rows(sentence.text, [word._cells for word in sentence.words]) for sentence in sentences])
