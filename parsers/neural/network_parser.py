"""What the parsers with a network share: its heads may tag too."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from arcwise._core.scoring.words import Words
from arcwise.features.input_checks import count_misfits
from arcwise.malt.search import mirrored_words
from arcwise.neural.layers import Floats
from arcwise.neural.runtime import Runtime
from arcwise.neural.tag_heads import TAGS
from arcwise.pipeline import Doc, Request, Stage
from arcwise.pipeline.filling import fill, given_cells
from arcwise.pipeline.stage import ONLY_TAGS
from arcwise.syntax.parser import Parser
from arcwise.system.storage import Component
from arcwise.treebank import Field


class NetworkParser(Parser):
    runtime: Runtime

    @property
    def abilities(self) -> Collection[str]:  # type: ignore[override]
        return [*super().abilities, "device", *["retag"] * bool(self.runtime.tags)]

    @property
    def tagged_fields(self) -> list[Field]:
        return list(self.runtime.tags.layers) if self.runtime.tags else []

    @property
    def writes(self) -> Collection[Field]:
        return [*self.tagged_fields, Field.HEAD, Field.DEPREL]

    def tag_vectors(self, words: Words, vectors: Mapping[str, Floats]) -> Floats | None:
        """A row for each word, in the order of the text."""
        tokens = words.word_tokens()
        tokens = tokens[mirrored_words(words.starts)] if self.layout.lexicon.is_mirrored else tokens
        return vectors[TAGS][tokens] if self.runtime.tags else None

    def tag(self, doc: Doc, vectors: Floats | None, request: Request) -> Doc:
        if vectors is None or not self.runtime.tags:
            return doc
        given = given_cells(doc, self.tagged_fields, request)
        return fill(doc, self.runtime.tags.choose(doc, vectors, given), given)

    def as_tagger(self) -> Stage | None:
        return NetworkTagger(self) if self.runtime.tags else None


@dataclass(frozen=True)
class NetworkTagger(Stage):
    """Leaves the trees as they are."""

    abilities = ("retag", "device")

    parser: NetworkParser

    @property
    def reads(self) -> Collection[Field]:
        return self.parser.reads

    @property
    def writes(self) -> Collection[Field]:
        return self.parser.tagged_fields

    def apply(self, doc: Doc, request: Request) -> Doc:
        parser, words = self.parser, self.parser.extract(doc)
        vectors = parser.tag_vectors(words, parser.runtime.vectors(words, request.device))
        return parser.tag(doc, vectors, request).counted(count_misfits(parser.layout.lexicon, words, doc))

    def complaints(self, counts: Counter[str], columns: Collection[Field]) -> Mapping[str, str]:
        return self.parser.complaints(counts, columns)

    def component(self) -> Component:
        component = self.parser.component()
        return replace(component, meta=component.meta | {ONLY_TAGS: True})
