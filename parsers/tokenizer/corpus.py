"""A treebank as running text, with the right answers."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.prose.rebuilding import Rebuilder, Style
from arcwise._core.prose.units import Kind, Units, kind_of
from arcwise.progress import Progress
from arcwise.treebank import Batch, Field

PARAGRAPH = "\n\n"
UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "FULLWIDTH", "THAI", "LAO", "KHMER", "MYANMAR")


class Token(NamedTuple):
    form: str
    gap: str  # after it: nothing, a space, or PARAGRAPH
    words: tuple[str, ...] = ()  # if it is several


type Sentence = list[Token]


def read_sentences(batch: Batch, progress: Progress) -> list[Sentence]:
    """One for each of the batch's."""
    rebuilder = Rebuilder(Style.RAW)
    text, spans = rebuilder.add(batch.select(np.arange(batch.n_sentences)).text)
    codes, forms = batch.strings(Field.FORM)
    firsts = np.flatnonzero(np.diff(spans[:, 0], prepend=-1))  # the first word of each token
    rows = zip(spans[firsts].tolist(), [*spans[firsts[1:], 0].tolist(), len(text)], strict=True)
    tokens = [Token(text[start:stop].decode(), _plain(text[stop:following])) for (start, stop), following in rows]
    ends = np.append(firsts[1:], len(spans))
    for i in np.flatnonzero(ends - firsts > 1).tolist():
        tokens[i] = tokens[i]._replace(words=tuple(forms[code] for code in codes[firsts[i] : ends[i]]))
    tokens[-1] = tokens[-1]._replace(gap=PARAGRAPH)
    sentences = [tokens[a:b] for a, b in pairwise(firsts.searchsorted(batch.starts).tolist())]
    if rebuilder.has_spacing:
        return sentences
    guessed = [guess_spacing(sentence) for sentence in sentences]
    if guessed != sentences:
        progress.warn(
            f"{', '.join(batch.files)}: there is no SpaceAfter=No in MISC, so the tokenizer learns from spacing that "
            "is guessed from the characters' Unicode classes"
        )
    return guessed


def _plain(gap: bytes) -> str:
    return PARAGRAPH if len(gap) > 1 and gap.count(b"\n") > 1 else " " if gap else ""


def class_of(form: str) -> Kind:
    """That of its first character, unless it has a letter or a digit."""
    return Kind.LOWER if any(map(str.isalnum, form)) else kind_of(form[0])


def guess_spacing(sentence: Sentence) -> Sentence:
    """No space inside brackets and quotes, before stops and commas, or in scripts that are written without."""
    kinds, is_quoted = [class_of(token.form) for token in sentence], False
    for i, kind in enumerate(kinds):
        if kind == Kind.QUOTE:
            is_quoted = not is_quoted and i + 1 < len(kinds)
            kinds[i] = Kind.OPEN if is_quoted else Kind.CLOSE

    def is_glued(i: int) -> bool:
        pair = sentence[i].form[-1] + sentence[i + 1].form[0]
        if kinds[i] == Kind.OPEN or kinds[i + 1] in (Kind.CLOSE, Kind.STOP, Kind.PAUSE):
            return True
        return not pair.isascii() and all(unicodedata.name(own, "").startswith(UNSPACED_SCRIPTS) for own in pair)

    return [token._replace(gap="") if is_glued(i) else token for i, token in enumerate(sentence[:-1])] + sentence[-1:]


@dataclass(frozen=True)
class Corpus:
    text: bytes
    units: Units
    tokens: Sequence[Token]
    spans: NDArray[np.int32]  # each token's first unit and its end
    is_end: NDArray[np.bool_]  # of a sentence
    origins: NDArray[np.intp]  # each token's sentence

    @classmethod
    def of(cls, sentences: Iterable[Sentence]) -> Self:
        """Leaves out the tokens that have no unit of their own, such as a lone accent."""
        sentences = list(sentences)
        tokens = [token for sentence in sentences for token in sentence]
        parts = [part.encode() for token in tokens for part in token[:2]]
        text = b"".join(parts)
        units = Units(text, np.array([len(text)], np.int32))
        visible = np.flatnonzero(units.classes > Kind.SPACE)
        places = units.starts[visible].searchsorted(np.cumsum([0, *map(len, parts)])[:-1]).reshape(-1, 2)
        kept = np.flatnonzero(places[:, 0] < places[:, 1])
        spans = np.stack([visible[places[kept, 0]], visible[places[kept, 1] - 1] + 1], axis=1).astype(np.int32)
        origins = np.repeat(np.arange(len(sentences)), [*map(len, sentences)])[kept]
        return cls(text, units, [tokens[i] for i in kept.tolist()], spans, np.diff(origins, append=-1) != 0, origins)

    @property
    def ends(self) -> NDArray[np.int32]:
        return np.array([len(self.text)], np.int32)

    def starts_token(self, units: NDArray[np.integer]) -> NDArray[np.bool_]:
        return np.isin(units, self.spans[:, 0])
