"""Sentences with their annotation: what stages pass on, and what users get."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.text.scanner import scan
from arcwise.errors import DataError
from arcwise.pipeline.word_lists import words_to_conllu
from arcwise.treebank import (
    OWN_TEXT,
    Batch,
    Column,
    ColumnNames,
    Field,
    Parse,
    ReadOptions,
    Sources,
    Strings,
    Trees,
    as_conllu,
    read_text,
    read_treebank,
    render,
    word_indices,
)
from arcwise.treebank.blocks import HeldText
from arcwise.treebank.formats import FormatName

if TYPE_CHECKING:
    from arcwise.pipeline.views import Sentences, Word

MOST_DRAWN = 10  # sentences in a notebook


@dataclass(frozen=True, eq=False, repr=False)
class Doc(HeldText):
    """A batch's text, and the arrays that stages lay over it. In a `Doc` that users get, those are written in."""

    batch: Batch
    tags: Mapping[Field, Strings] = field(default_factory=dict)  # a code below 0 leaves the batch's own cell
    parse: Parse | None = field(default_factory=lambda: None)  # `_Part` needs fields that are no class attributes
    guides: tuple[Parse, ...] = field(default_factory=tuple)
    faults: Mapping[int, DataError] = field(default_factory=dict)  # the sentences that some stage cannot use
    counts: Counter[str] = field(default_factory=Counter)  # of what the stages met, for `Stage.complaints`

    @classmethod
    def from_conllu(cls, text: str) -> Self:
        return cls(read_text(text))

    @classmethod
    def from_words(cls, sentences: Iterable[Iterable[str | Mapping[str, Any]]]) -> Self:
        """A word is its form, or a mapping from lower-case column names to cells."""
        return cls(read_text(words_to_conllu(sentences), options=OWN_TEXT))

    @classmethod
    def of_trees(cls, trees: Trees) -> Self:
        return cls(trees.batch, parse=Parse(trees.heads, trees.labels, trees.label_names))

    @cached_property
    def sentences(self) -> Sentences:
        from arcwise.pipeline.views import Sentences

        batch = self.written().batch
        return Sentences(batch, range(batch.n_sentences))

    @property
    def text(self) -> str:
        """As the forms and their spacing give it; for running text, exactly what came in."""
        return self.sentences.text

    @property
    def words(self) -> Iterator[Word]:
        return (word for sentence in self.sentences for word in sentence.words)

    def to_conllu(self) -> str:
        return self.to_bytes().decode(errors="replace")

    def columns(self) -> dict[str, NDArray[Any]]:
        """A value for each word, by lower-case column name. `sentence` counts from 0, and a missing head is -1."""
        batch = self.written().batch
        lengths = np.diff(batch.starts)
        columns: dict[str, NDArray[Any]] = {"sentence": np.repeat(np.arange(batch.n_sentences), lengths)}
        columns["id"] = np.arange(batch.n_words) - np.repeat(batch.starts[:-1], lengths) + 1
        for column in list(Field)[1:]:
            codes, names = batch.strings(column, as_written=True)
            columns[column.name.lower()] = batch.heads() if column == Field.HEAD else np.array(names, object)[codes]
        return columns

    def __repr__(self) -> str:
        n_sentences, n_words = self.batch.n_sentences, self.batch.n_words
        return f"<Doc: {n_sentences:,} sentence{'s' * (n_sentences != 1)}, {n_words:,} word{'s' * (n_words != 1)}>"

    def _repr_svg_(self) -> str | None:
        from arcwise.pipeline.views import draw

        return draw(self.sentences[:MOST_DRAWN]) if self.sentences else None

    def __reduce__(self) -> tuple[Any, ...]:
        return Doc, (self.batch, self.tags, self.parse, self.guides, self.faults, self.counts)

    # What follows is for stages and those who run them.

    @property
    def name(self) -> str:
        return ", ".join(self.batch.files) or "a document"

    @cached_property
    def trees(self) -> Trees:
        assert self.parse is not None
        return Trees(self.batch, self.parse.heads, self.parse.labels, self.parse.label_names)

    def strings(self, field: Field) -> Strings:
        """A column with its predictions. Each name is used, and they are in order of first appearance."""
        codes, names = self.batch.strings(field)
        if field not in self.tags:
            return Strings(codes, names)
        predicted = self.tags[field]
        distinct, merged = np.unique(np.array([*names, *predicted.names], object), return_inverse=True)
        chosen = merged[np.where(predicted.codes < 0, codes, predicted.codes + len(names))]
        used, firsts, places = np.unique(chosen, return_index=True, return_inverse=True)
        order = firsts.argsort()
        return Strings(order.argsort().astype(np.int32)[places], distinct[used[order]].tolist())

    def select(self, sentences: Sequence[int] | NDArray[np.integer]) -> Doc:
        words = word_indices(self.batch.starts, sentences)

        def of(parse: Parse) -> Parse:
            return Parse(parse.heads[words], parse.labels[words], parse.label_names)

        tags = {field: Strings(codes[words], names) for field, (codes, names) in self.tags.items()}
        return Doc(self.batch.select(sentences), tags, self.parse and of(self.parse), tuple(map(of, self.guides)))

    def part(self, start: int, stop: int) -> Doc:
        """Some adjacent sentences of a written document, which are copied out only if they must be."""
        part = object.__new__(_Part)
        part.__dict__["_place"] = self, start, stop
        return part

    def counted(self, counts: Mapping[str, int]) -> Doc:
        return replace(self, counts=Counter({**self.counts, **counts}))

    def written(self, *, keep_deps: bool = False) -> Doc:
        if not self.tags and self.parse is None:
            return self
        return Doc(scan(self.to_bytes(keep_deps=keep_deps), self.name, 1, skip_invalid=True, encoding="utf-8"))

    def to_bytes(self, *, keep_deps: bool = False) -> bytes:
        return as_conllu(self.batch, self.rendered(keep_deps=keep_deps))

    def rendered(self, *, keep_deps: bool = False) -> bytes:
        """For `as_read` or `as_conllu`. A sentence with a fault is written once, as it came."""
        batch, parse = self.batch, self.parse
        untouched = np.isin(np.arange(batch.n_sentences), list(self.faults)) if self.faults else None
        if parse is None:
            return render(batch, self.tags, untouched=untouched) if self.tags else batch.text
        heads, labels, misc, tags = parse.heads, parse.labels, parse.probabilities, self.tags
        order = comments = None
        if parse.ranking is not None:
            order, ranks, scores = parse.ranking
            if untouched is not None:
                is_written = (ranks == 0) | ~untouched[order]
                kept = np.repeat(is_written, np.diff(batch.starts)[order])
                heads, labels, misc = heads[kept], labels[kept], {name: misc[name][kept] for name in misc}
                order, ranks, scores = order[is_written], ranks[is_written], scores[is_written]
            pairs = zip(ranks.tolist(), scores.tolist(), strict=True)
            comments = [f"# rank = {rank + 1}\n# score = {score:.4f}\n" for rank, score in pairs]
            words = word_indices(batch.starts, order)
            tags = {field: Strings(codes[words], names) for field, (codes, names) in tags.items()}
        columns: dict[Field, Column] = {**tags, Field.HEAD: heads, Field.DEPREL: Strings(labels, parse.label_names)}
        return render(
            batch, columns, keep_deps=keep_deps, untouched=untouched, misc=misc, comments=comments, order=order
        )


class _Part(Doc):
    _place: tuple[Doc, int, int]

    @cached_property
    def sentences(self) -> Sentences:
        whole, start, stop = self._place
        return type(whole.sentences)(whole.batch, range(start, stop))

    def __getattr__(self, name: str) -> Any:
        if name not in Doc.__dataclass_fields__:
            raise AttributeError(f"a Doc has no attribute '{name}'")
        whole, start, stop = self._place
        self.__dict__.update(vars(Doc(whole.batch.select(np.arange(start, stop)))))
        return self.__dict__[name]


def concatenate(docs: Sequence[Doc]) -> Doc:
    """Their text, and their trees if the first has any."""
    if docs[0].parse is None:
        return Doc(Batch.concatenate(doc.batch for doc in docs))
    return Doc.of_trees(Trees.concatenate([doc.trees for doc in docs]))


def read(
    files: Sources, *, format: FormatName | None = None, columns: ColumnNames | None = None, encoding: str = "utf-8"
) -> Doc:
    """Reads treebanks whole, by default each in the format and columns that its start and its name tell."""
    return Doc(read_treebank(files, ReadOptions(encoding, format=format, columns=columns)))
