"""Finds each gold word in a system's file, and refuses a file that holds another text."""

from collections.abc import Iterator
from itertools import chain
from os.path import commonprefix

import numpy as np
from numpy.typing import NDArray

from arcwise._core.compare import alignment as kernel
from arcwise.errors import DataError
from arcwise.evaluation.annotation import Annotation, Flags, Indices, Piece, Reading, renumber
from arcwise.evaluation.schemes import Scheme, without_spaces

UNALIGNED = kernel.UNALIGNED
EXCERPT_WORDS = 5
EXCERPT_CHARACTERS = 60


def read_in_step(gold: Reading, system: Reading, *, by_words: bool) -> tuple[Annotation, Annotation]:
    """Both files whole, or only until just after their first difference, for which they must then be refused.

    `by_words` finds what `require_same_words_and_sentences` refuses, and otherwise what `align` does under ud.
    """
    streams = gold.pieces(), system.pieces()
    if by_words:
        differ = _leftovers(*(map(_word_keys, stream) for stream in streams)) is not None
    else:
        differ = _texts_differ(gold.form_strings, *(map(_token_forms, stream) for stream in streams))
    if not differ:
        return gold.whole(), system.whole()
    for stream in streams:
        next(stream, None)  # for the message's excerpts
    return gold.so_far(), system.so_far()


def _leftovers(one: Iterator[Indices], other: Iterator[Indices]) -> tuple[Indices, Indices] | None:
    """Takes from both streams until their values differ, and returns what it took from there on; None if never."""
    left = right = nothing = np.zeros(0, np.int32)
    while True:
        left = left if len(left) else next(filter(len, one), nothing)
        right = right if len(right) else next(filter(len, other), nothing)
        if not len(left) and not len(right):
            return None
        shared = min(len(left), len(right))
        if not shared or not np.array_equal(left[:shared], right[:shared]):
            return left, right
        left, right = left[shared:], right[shared:]


def _word_keys(piece: Piece) -> Indices:
    keys = piece.forms.copy()
    keys[piece.starts] = ~keys[piece.starts]
    return keys


def _token_forms(piece: Piece) -> Indices:
    _, starts_token, forms = _find_tokens(piece.forms, piece.multiword_tokens)
    return forms[starts_token]


def _texts_differ(strings: list[str], one: Iterator[Indices], other: Iterator[Indices]) -> bool:
    """Spells the tokens out only from where they first differ."""
    spellings: list[str] = []

    def characters(forms: Indices) -> Indices:
        spellings.extend(map(without_spaces, strings[len(spellings) :]))
        return np.frombuffer("".join(map(spellings.__getitem__, forms.tolist())).encode("utf-32-le"), np.int32)

    if (taken := _leftovers(one, other)) is None:
        return False
    return _leftovers(map(characters, chain(taken[:1], one)), map(characters, chain(taken[1:], other))) is not None


def align(gold: Annotation, system: Annotation, scheme: Scheme) -> Indices:
    """Returns each gold word's system word, or UNALIGNED."""
    has_same_words = np.array_equal(gold.forms.codes, system.forms.codes)
    if scheme is Scheme.CONLLX:
        remedy = "the conllx scheme needs the same words and sentences in both files (--scheme ud aligns tokenisations)"
        require_same_words_and_sentences(gold, system, remedy)
    elif not (has_same_words and np.array_equal(gold.multiword_tokens, system.multiword_tokens)):
        return _align_by_characters(gold, system)
    return np.arange(gold.n_words, dtype=np.int32)


def count_same_spans(gold: Annotation, system: Annotation) -> dict[str, tuple[int, int, int]]:
    """For tokens and for sentences: how many cover the same characters in both files, and how many each file has."""
    lengths = np.array([len(without_spaces(form)) for form in system.forms.strings], np.int64)
    tokens, sentences = [], []
    for file in (gold, system):
        text = _Text(file)
        ends = (lengths[text.token_forms] * text.starts_token).cumsum()
        tokens.append(ends[text.starts_token])
        sentences.append(ends[file.starts[1:] - 1])

    def count(one: NDArray[np.int64], other: NDArray[np.int64]) -> tuple[int, int, int]:
        """Each span starts where the one before it ends."""
        if np.array_equal(one, other):
            return len(one), len(one), len(one)
        places = other.searchsorted(one).clip(max=len(other) - 1)
        is_same = (other[places] == one) & (np.diff(other, prepend=0)[places] == np.diff(one, prepend=0))
        return int(is_same.sum()), len(one), len(other)

    return {"Tokens": count(*tokens), "Sentences": count(*sentences)}


def require_same_words_and_sentences(gold: Annotation, system: Annotation, remedy: str) -> None:
    word = _first_difference(gold.forms.codes, system.forms.codes)
    n_same = gold.n_words if word is None else word
    sentence = _first_difference(*(file.starts[: file.starts.searchsorted(n_same)] for file in (gold, system)))
    if sentence is not None:
        word = int(min(gold.starts[sentence], system.starts[sentence]))
        verb = "starts" if word == system.starts[sentence] else "goes on"
        raise system.error(word, f"a sentence {verb} here, unlike at {gold.place(word)}; {remedy}")
    if word is not None:
        raise _mismatch(_Text(gold, as_tokens=False), word, _Text(system, as_tokens=False), word, remedy)


def _first_difference(one: Indices, other: Indices) -> int | None:
    shared = min(len(one), len(other))
    differs = one[:shared] != other[:shared]
    if differs.any():
        return int(differs.argmax())
    return None if len(one) == len(other) else shared


def _find_tokens(forms: Indices, multiword_tokens: Indices) -> tuple[Flags, Flags, Indices]:
    """For each word: is it in a multiword token, does it start a token and, if so, that token's form."""
    first, stop, form = multiword_tokens.T
    depth = np.zeros(len(forms) + 1, np.int8)
    depth[first] += 1
    depth[stop] -= 1
    is_multiword = depth.cumsum(dtype=np.int8)[:-1] > 0
    starts_token = ~is_multiword
    starts_token[first] = True
    token_forms = forms.copy()
    token_forms[first] = form
    return is_multiword, starts_token, token_forms


class _Text:
    """A file as running text: a multiword token stands in for its words, unless `as_tokens` is false."""

    def __init__(self, file: Annotation, *, as_tokens: bool = True):
        self.file = file
        tokens = file.multiword_tokens if as_tokens else file.multiword_tokens[:0]
        self.is_multiword, self.starts_token, self.token_forms = _find_tokens(file.forms.codes, tokens)

    def spell(self, spellings: NDArray[np.object_]) -> str:
        return "".join(spellings[self.token_forms[self.starts_token]].tolist())

    def spans(self, lengths: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Where each word's token starts and ends in the spelled text."""
        own = lengths[self.token_forms] * self.starts_token
        ends = own.cumsum()
        return np.maximum.accumulate((ends - own) * self.starts_token), ends

    def excerpt(self, word: int) -> str:
        forms = self.token_forms[word:][self.starts_token[word:]][:EXCERPT_WORDS]
        strings = self.file.forms.strings
        return repr(" ".join(strings[form] for form in forms)[:EXCERPT_CHARACTERS])


def _align_by_characters(gold: Annotation, system: Annotation) -> Indices:
    forms = system.forms.strings
    bare_forms = [without_spaces(form) for form in forms]
    spellings = np.array(bare_forms, dtype=object)
    lengths = np.array([len(form) for form in bare_forms], np.int64)
    texts = _Text(gold), _Text(system)

    spelled = [text.spell(spellings) for text in texts]
    if spelled[0] != spelled[1]:
        character = len(commonprefix(spelled))  # noqa: RUF071 (text, not paths)
        gold_word, system_word = (int(text.spans(lengths)[1].searchsorted(character, "right")) for text in texts)
        shared = min(gold.n_words, system.n_words)  # neither need have been read to its end
        has_same_words = np.array_equal(gold.forms.codes[:shared], system.forms.codes[:shared])
        remedy = (
            "only the multiword tokens differ, which --scheme conllx ignores"
            if has_same_words and max(gold_word, system_word) < shared
            else "both files must hold the same text"
        )
        raise _mismatch(texts[0], gold_word, texts[1], system_word, remedy)

    # The official scorer ignores case here, and drops spaces from tokens but not from the words inside them.
    of_token, inside_token = renumber(form.lower() for form in bare_forms + forms).reshape(2, -1)
    sides = []
    for text in texts:
        codes = text.file.forms.codes
        keys = np.where(text.is_multiword, inside_token[codes], of_token[codes])
        sides.append(kernel.Tokenisation(*text.spans(lengths), text.is_multiword, keys))
    try:
        return kernel.align(*sides)
    except kernel.RegionTooLong as error:
        raise gold.error(
            error.args[0],
            f"multiword tokens here and in {system.file} cover more than {kernel.MAX_REGION:,} words in one stretch, "
            "too many to align; check the ranges in the ID column",
        ) from None


def _mismatch(gold: _Text, gold_word: int, system: _Text, system_word: int, remedy: str) -> DataError:
    if gold_word == gold.file.n_words:
        cause = f"the text goes on with {system.excerpt(system_word)} after the end of {gold.file.file}"
    else:
        found = "ends" if system_word == system.file.n_words else f"has {system.excerpt(system_word)}"
        cause = f"the text {found} where {gold.file.place(gold_word)} has {gold.excerpt(gold_word)}"
    return system.file.error(min(system_word, system.file.n_words - 1), f"{cause}; {remedy}")
