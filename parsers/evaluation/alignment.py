"""Finds each gold word in a system's file, and refuses a file that holds another text."""

from os.path import commonprefix

import numpy as np
from numpy.typing import NDArray

from arcwise._core import alignment as kernel
from arcwise.errors import DataError
from arcwise.evaluation.annotation import Annotation, Indices, renumber
from arcwise.evaluation.schemes import Scheme, without_spaces

UNALIGNED = kernel.UNALIGNED
EXCERPT_WORDS = 5
EXCERPT_CHARACTERS = 60


def align(gold: Annotation, system: Annotation, scheme: Scheme) -> Indices:
    """Returns each gold word's system word, or UNALIGNED."""
    has_same_words = np.array_equal(gold.forms.codes, system.forms.codes)
    if scheme is Scheme.CONLLX:
        remedy = "the conllx scheme needs the same words and sentences in both files (--scheme ud aligns tokenisations)"
        require_same_words_and_sentences(gold, system, remedy)
    elif not (has_same_words and np.array_equal(gold.multiword_tokens, system.multiword_tokens)):
        return _align_by_characters(gold, system, has_same_words)
    return np.arange(gold.n_words, dtype=np.int32)


def require_same_words_and_sentences(gold: Annotation, system: Annotation, remedy: str) -> None:
    word = _first_difference(gold.forms.codes, system.forms.codes)
    if word is not None:
        raise _mismatch(_Text(gold, as_tokens=False), word, _Text(system, as_tokens=False), word, remedy)
    sentence = _first_difference(gold.starts, system.starts)
    if sentence is not None:
        word = int(min(gold.starts[sentence], system.starts[sentence]))
        verb = "starts" if word == system.starts[sentence] else "goes on"
        raise system.error(word, f"a sentence {verb} here, unlike at {gold.place(word)}; {remedy}")


def _first_difference(one: Indices, other: Indices) -> int | None:
    shared = min(len(one), len(other))
    differs = one[:shared] != other[:shared]
    if differs.any():
        return int(differs.argmax())
    return None if len(one) == len(other) else shared


class _Text:
    """A file as running text: a multiword token stands in for its words, unless `as_tokens` is false."""

    def __init__(self, file: Annotation, *, as_tokens: bool = True):
        self.file = file
        first, stop, form = (file.multiword_tokens if as_tokens else file.multiword_tokens[:0]).T
        depth = np.zeros(file.n_words + 1, np.int8)
        depth[first] += 1
        depth[stop] -= 1
        self.is_multiword = depth.cumsum(dtype=np.int8)[:-1] > 0
        self.starts_token = ~self.is_multiword
        self.starts_token[first] = True
        self.token_forms = file.forms.codes.copy()  # meaningful where a token starts
        self.token_forms[first] = form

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


def _align_by_characters(gold: Annotation, system: Annotation, has_same_words: bool) -> Indices:
    forms = system.forms.strings
    bare_forms = [without_spaces(form) for form in forms]
    spellings = np.array(bare_forms, dtype=object)
    lengths = np.array([len(form) for form in bare_forms], np.int64)
    texts = _Text(gold), _Text(system)

    spelled = [text.spell(spellings) for text in texts]
    if spelled[0] != spelled[1]:
        character = len(commonprefix(spelled))  # noqa: RUF071 (text, not paths)
        gold_word, system_word = (int(text.spans(lengths)[1].searchsorted(character, "right")) for text in texts)
        remedy = (
            "only the multiword tokens differ, which --scheme conllx ignores"
            if has_same_words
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
