"""The spaCy component `arcwise`, which spaCy finds by an entry point. docs/python.md shows its use."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from spacy.language import Language
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc, Token
from spacy.util import minibatch

import arcwise
from arcwise.errors import UsageError
from arcwise.models.model import Model, from_bytes, load_parser
from arcwise.pipeline.views import Sentence, Word

ATTRIBUTES = ["HEAD", "DEP", "POS", "TAG", "LEMMA", "MORPH"]
FILE = "arcwise.model"


class Component:
    def __init__(self, path: str | None, tokens: Literal["spacy", "arcwise"], threads: int) -> None:
        self._path, self._tokens, self._threads = path, tokens, threads

    @cached_property
    def _model(self) -> Model:
        """Loaded on first use, since a saved pipeline has its own copy, and the path may be another machine's."""
        if self._path is None:
            raise UsageError('name a model, as in nlp.add_pipe("arcwise", config={"model": "en.model"})')
        return load_parser(self._path)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            yield from self._cut_anew(docs) if self._tokens == "arcwise" else self._annotate(docs)

    def _cut_anew(self, docs: Sequence[Doc]) -> Iterator[Doc]:
        texts = [doc.text for doc in docs]
        for old, text, parsed in zip(
            docs, texts, self._model.pipe(texts, format="raw", threads=self._threads), strict=True
        ):
            sentences = parsed.sentences
            spans = list(dict.fromkeys((word.start, word.end) for sentence in sentences for word in sentence.words))
            forms, spaces, places = _lay_out(text, spans)
            doc = Doc(old.vocab, forms, spaces, user_data=old.user_data)
            doc.cats, doc._context = old.cats, old._context
            yield _fill(doc, sentences, [places[word.start] for sentence in sentences for word in sentence.words])

    def _annotate(self, docs: Sequence[Doc]) -> Iterator[Doc]:
        words = [[token for token in doc if not token.is_space] for doc in docs]
        sentences = (
            [[" ".join(token.text.split()) for token in own[a:b]] for a, b in pairwise(bounds) if a < b]
            for own, bounds in zip(words, self._sentence_bounds(docs, words), strict=True)
        )
        for doc, own, parsed in zip(docs, words, self._model.pipe(sentences, threads=self._threads), strict=True):
            yield _fill(doc, parsed.sentences, [token.i for token in own])

    def _sentence_bounds(self, docs: Sequence[Doc], words: Sequence[list[Token]]) -> Iterator[list[int]]:
        """Those that an earlier component set, or else the tokenizer's, or else none."""
        are_open = [not doc.has_annotation("SENT_START") and bool(self._model.step("tokenizer")) for doc in docs]
        texts = [doc.text for doc, is_open in zip(docs, are_open, strict=True) if is_open]
        cut: Iterator[arcwise.Doc] = iter(())
        if texts:
            cut = self._model.up_to("tokenizer").pipe(texts, format="raw", threads=self._threads)
        for doc, own, is_open in zip(docs, words, are_open, strict=True):
            starts = (
                [sentence.words[0].start for sentence in next(cut).sentences]
                if is_open
                else [token.idx for token in doc if token.is_sent_start]
            )
            offsets = [token.idx for token in own]
            yield [0, *(bisect_left(offsets, start) for start in starts), len(own)]

    def to_bytes(self, **options: Any) -> bytes:
        return self._model.to_bytes()

    def from_bytes(self, data: bytes, **options: Any) -> Self:
        self._model = from_bytes(data)
        return self

    def to_disk(self, path: str | Path, **options: Any) -> None:
        Path(path).mkdir(exist_ok=True)
        self._model.save(Path(path, FILE))

    def from_disk(self, path: str | Path, **options: Any) -> Self:
        self._model = load_parser(Path(path, FILE))
        return self


@Language.factory(  # type: ignore[untyped-decorator]
    "arcwise",
    default_config={"model": None, "tokens": "spacy", "threads": 1},
    assigns=[f"token.{name}" for name in ("head", "dep", "pos", "tag", "lemma", "morph", "is_sent_start")],
)
def make_component(
    nlp: Language, name: str, model: str | None, tokens: Literal["spacy", "arcwise"], threads: int
) -> Component:
    return Component(model, tokens, threads)


def _lay_out(text: str, spans: Sequence[tuple[int, int]]) -> tuple[list[str], list[bool], dict[int, int]]:
    """spaCy's words and spaces, where any white space but one space is a token; and the token at each span's start."""
    forms: list[str] = []
    spaces, places, at = [], {}, 0
    for start, end in [*spans, (len(text), len(text))]:
        if at < start:
            forms.append(text[at:start])
            spaces.append(False)
        if start < end:
            places[start] = len(forms)
            forms.append(text[start:end])
            spaces.append(text.startswith(" ", end))
            at = end + spaces[-1]
    return forms, spaces, places


def _fill(doc: Doc, sentences: Sequence[Sentence], places: Sequence[int]) -> Doc:
    """`places` has each word's token. Words that share one give it the annotation of the one nearest the root."""
    add, morphology = doc.vocab.strings.add, doc.vocab.morphology
    nothing, first = morphology.add(""), min(places, default=0)
    # White space hangs from the token before it.
    blank = [add("dep"), IDS["SPACE"], add("_SP")]
    rows = [[(first if i <= first else i - 1) - i, *blank, token.orth, nothing] for i, token in enumerate(doc)]
    n_before = 0
    for sentence in sentences:
        own, root = places[n_before : n_before + len(sentence.words)], sentence.root
        n_before += len(own)
        for place, shared in groupby(sentence.words, lambda word: own[word.id - 1]):  # noqa: B023
            words = list(shared)
            word = min(words, key=_depth) if len(words) > 1 else words[0]
            head = own[(word.head or (root or word).id) - 1]  # spaCy takes each root for a sentence
            feats = {name: value for name, value in word.feats.items() if value}
            rows[place] = [
                head - place,
                add("ROOT" if head == place else word.deprel or "dep"),
                IDS.get(word.upos or "", IDS["X"] if word.upos else 0),
                add(word.xpos or word.upos or ""),
                add(" ".join(part.lemma or "" for part in words).strip()),
                morphology.add(feats),
            ]
    return (
        doc.from_array(ATTRIBUTES, np.array([[cell % 2**64 for cell in row] for row in rows], np.uint64))
        if rows
        else doc
    )


def _depth(word: Word) -> int:
    depth, parent = 0, word.parent
    while parent:
        depth, parent = depth + 1, parent.parent
    return depth
