"""What every kind of parser does around its own search."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.words import Words
from arcwise.features import Layout
from arcwise.features.input_checks import complaints, count_misfits, find_untaggable
from arcwise.pipeline import PLAIN, Doc, Request, Stage
from arcwise.syntax.label_set import LabelSet
from arcwise.syntax.unique_labels import enforce
from arcwise.treebank import Field, Parse

PROVED, SEARCHED = "proved trees", "searched trees"  # in `Doc.counts`

type Heads = NDArray[np.int32]


class Parser(Stage):
    layout: Layout
    labels: LabelSet

    @property
    @abstractmethod
    def single_root(self) -> bool: ...

    @abstractmethod
    def parse(self, words: Words, request: Request = PLAIN, forced_heads: Heads | None = None) -> Parse:
        """`forced_heads` has NO_HEAD or ANY_WORD where the parser chooses."""

    @property
    def reads(self) -> Collection[Field]:
        return self.layout.reads

    @property
    def writes(self) -> Collection[Field]:
        return Field.HEAD, Field.DEPREL

    def extract(self, doc: Doc) -> Words:
        if len(doc.guides) < self.layout.lexicon.n_guides:  # features would follow heads that nothing has filled in
            raise ValueError("a parser lacks one of its guides")
        return self.layout.extract(doc)

    def apply(self, doc: Doc, request: Request) -> Doc:
        lexicon, words = self.layout.lexicon, self.extract(doc)
        faults, given = {**doc.faults, **find_untaggable(lexicon, words, doc.batch)}, None
        if request.keep_arcs:
            from arcwise.syntax.given_arcs import read_given_arcs

            given = read_given_arcs(request.arcs_from or doc.batch, self.labels, single_root=self.single_root)
            faults = given.faults | faults
        parse = self.parse(words, request, given.heads if given else None)
        n_own_labels = len(parse.label_names)
        if given:
            parse = given.impose(parse, words.starts)
        if self.labels.unique:
            parse = enforce(parse, self.labels, words.starts, n_own_labels)
        counts = count_misfits(lexicon, words, doc)
        if parse.n_proved is not None:
            counts |= {PROVED: parse.n_proved, SEARCHED: words.n_sentences}
        doc = self.tag(doc, parse.vectors, request)
        return replace(doc, parse=replace(parse, vectors=None), faults=faults).counted(counts)

    def tag(self, doc: Doc, vectors: NDArray[np.float32] | None, request: Request) -> Doc:
        return doc

    def complaints(self, counts: Counter[str], columns: Collection[Field]) -> Mapping[str, str]:
        return dict(complaints(self.layout.lexicon, counts, columns))
