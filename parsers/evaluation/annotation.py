"""A whole file as one integer array per column, without its text."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcwise._core.compare.vocabulary import Vocabulary, line_numbers
from arcwise.errors import DataError
from arcwise.evaluation.brackets import read_brackets
from arcwise.treebank import NO_HEAD, Batch, Field, ReadOptions, Source, read_batches, source_name
from arcwise.treebank.trees import find_faults, is_on_cycle

type Indices = NDArray[np.int32]
type Flags = NDArray[np.bool_]

ROOT = -1
UNATTACHED = -2  # HEAD is `_`, or names no word of the sentence
CODED_FIELDS = (Field.FORM, Field.LEMMA, Field.UPOS, Field.XPOS, Field.FEATS, Field.DEPREL)


def renumber(keys: Iterable[str]) -> Indices:
    """Equal numbers for equal keys, in order of first appearance."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)


@dataclass(frozen=True, eq=False)
class Column:
    codes: Indices  # [n_words], into `strings`
    strings: list[str]  # shared by the files of one `AnnotationReader`, so their codes can be compared

    def where(self, test: Callable[[str], bool]) -> Flags:
        return np.array([test(string) for string in self.strings], np.bool_)[self.codes]

    def codes_by(self, key: Callable[[str], str] | None) -> Indices:
        """Codes that are equal where the values have the same key."""
        return self.codes if key is None else renumber(map(key, self.strings))[self.codes]


@dataclass(frozen=True, eq=False)
class Annotation:
    """Words are numbered from 0 through the whole file. Arrays have one value per word, unless they say otherwise."""

    file: str
    starts: Indices  # [n_sentences + 1]: each sentence's first word, then n_words
    heads: Indices  # a word, ROOT or UNATTACHED
    is_well_attached: Flags  # the word has a head, and is on no cycle
    lines: NDArray[np.uint32]
    multiword_tokens: Indices  # [n_tokens, 3]: first word, the word after the last, and a code in `forms.strings`
    forms: Column
    lemmas: Column
    upos: Column
    xpos: Column
    feats: Column
    labels: Column
    brackets: Indices | None = None  # [n_spans, 2]: first word and the word after the last, in place of heads

    @property
    def n_words(self) -> int:
        return len(self.heads)

    @property
    def n_sentences(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def lengths(self) -> Indices:
        """Per sentence."""
        return np.diff(self.starts)

    @cached_property
    def n_roots(self) -> Indices:
        """Per sentence."""
        return np.add.reduceat(self.heads == ROOT, self.starts[:-1], dtype=np.int32)

    def all_in_sentence(self, flags: Flags) -> Flags:
        """Per sentence."""
        return np.logical_and.reduceat(flags, self.starts[:-1])

    def sentence_of(self, words: Indices) -> NDArray[np.intp]:
        return np.searchsorted(self.starts[1:], words, side="right")

    def place(self, word: int) -> str:
        return f"{self.file}, line {self.lines[word]}"

    def error(self, word: int, cause: str) -> DataError:
        return DataError(cause, file=self.file, line=int(self.lines[word]))


class Piece(NamedTuple):
    """The words of one batch, numbered from 0 within it. The fields are as in `Annotation`."""

    forms: Indices
    starts: Indices  # [n_sentences]
    multiword_tokens: Indices


class Reading:
    """A file that is read only as far as it is asked for. A gold file must hold trees, which may have several roots."""

    def __init__(
        self,
        file: str,
        batches: Iterator[Batch],
        vocabularies: dict[Field, Vocabulary],
        *,
        is_gold: bool,
        with_brackets: bool,
    ):
        self._file, self._batches, self._vocabularies = file, batches, vocabularies
        self._is_gold, self._with_brackets = is_gold, with_brackets
        self.form_strings = vocabularies[Field.FORM].strings
        # Buffers that grow in place need half the memory of pieces joined at the end.
        self._buffers: defaultdict[str, bytearray] = defaultdict(bytearray)
        self._marks = [(0, 0, 0)]  # the numbers of words, sentences and multiword tokens after each batch

    def pieces(self) -> Iterator[Piece]:
        """From the start of the file, however much of it was read before."""
        index = 1
        while index < len(self._marks) or self._advance():
            words, sentences, tokens = map(slice, self._marks[index - 1], self._marks[index], strict=True)
            yield Piece(
                self._integers(Field.FORM.name)[words].copy(),  # a view would keep the buffer from growing
                self._integers("starts")[sentences] - words.start,
                self._integers("multiword_tokens").reshape(-1, 3)[tokens] - np.array([words.start] * 2 + [0], np.int32),
            )
            index += 1

    def whole(self) -> Annotation:
        while self._advance():
            pass
        return self.so_far()

    def so_far(self) -> Annotation:
        """The result shares the buffers, so nothing more can be read."""
        n_words = self._marks[-1][0]
        if n_words == 0:
            raise DataError("there are no sentences to score", file=self._file)

        def column(field: Field) -> Column:
            return Column(self._integers(field.name), self._vocabularies[field].strings)

        return Annotation(
            file=self._file,
            starts=np.append(self._integers("starts"), np.int32(n_words)),
            heads=self._integers("heads"),
            is_well_attached=np.frombuffer(self._buffers["is_well_attached"], np.bool_),
            lines=np.frombuffer(self._buffers["lines"], np.uint32),
            multiword_tokens=self._integers("multiword_tokens").reshape(-1, 3),
            forms=column(Field.FORM),
            lemmas=column(Field.LEMMA),
            upos=column(Field.UPOS),
            xpos=column(Field.XPOS),
            feats=column(Field.FEATS),
            labels=column(Field.DEPREL),
            brackets=self._integers("brackets").reshape(-1, 2) if "brackets" in self._buffers else None,
        )

    def _integers(self, name: str) -> Indices:
        return np.frombuffer(self._buffers[name], np.int32)

    def _advance(self) -> bool:
        """Reads one batch, or returns false at the end."""
        if (batch := next(self._batches, None)) is None:
            return False
        buffers, (n_words, n_sentences, n_tokens) = self._buffers, self._marks[-1]
        starts, heads = batch.starts, batch.heads(strict=False)
        is_well_attached = (heads >= 0) & ~is_on_cycle(heads, starts)
        if self._is_gold and not is_well_attached.all():
            raise _gold_fault(batch, int(is_well_attached.argmin()))
        first_words = starts[:-1] + n_words
        in_file = heads + np.repeat(first_words - 1, np.diff(starts))
        in_file[heads == 0] = ROOT
        in_file[heads < 0] = UNATTACHED
        tokens = self._vocabularies[Field.FORM].encode_multiword_tokens(batch, n_words)
        buffers["starts"] += first_words.tobytes()
        buffers["heads"] += in_file.tobytes()
        buffers["is_well_attached"] += is_well_attached.tobytes()
        buffers["lines"] += line_numbers(batch).tobytes()
        buffers["multiword_tokens"] += tokens.tobytes()
        for field, vocabulary in self._vocabularies.items():
            buffers[field.name] += vocabulary.encode(batch, field).tobytes()
        if self._with_brackets and (heads < 0).all():
            for spans in read_brackets(batch, n_words):
                buffers["brackets"] += np.array(spans, np.int32).tobytes()
        self._marks.append((n_words + batch.n_words, n_sentences + batch.n_sentences, n_tokens + len(tokens)))
        return True


class AnnotationReader:
    """Reads files so that equal values get equal codes in all of them."""

    def __init__(self, options: ReadOptions):
        self._options = options
        self._vocabularies = {field: Vocabulary() for field in CODED_FIELDS}

    def open(self, source: Source, *, is_gold: bool, with_brackets: bool = False) -> Reading:
        batches = read_batches(source, replace(self._options, tree="gold" if is_gold else "parse"))
        return Reading(source_name(source), batches, self._vocabularies, is_gold=is_gold, with_brackets=with_brackets)

    def read(self, source: Source, *, is_gold: bool) -> Annotation:
        return self.open(source, is_gold=is_gold).whole()


def _gold_fault(batch: Batch, first_faulty: int) -> DataError:
    if batch.heads(strict=False)[first_faulty] != NO_HEAD:
        return next(find_faults(batch, partial=True))[1]
    starts = batch.starts
    sentence = int(starts.searchsorted(first_faulty, "right")) - 1
    word = first_faulty - int(starts[sentence])
    cause = f"word {word + 1} has no HEAD; the gold file, which is named first, needs a head for every word"
    return batch.error(cause, sentence, word)
