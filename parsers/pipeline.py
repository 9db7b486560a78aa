"""A parser together with the models that run before it."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from arcwise._core.words import Words
from arcwise.constraints import parse_words
from arcwise.errors import DataError
from arcwise.features.fit import find_untaggable
from arcwise.parser import Parse, Parser
from arcwise.registry import load_parser
from arcwise.storage import Component
from arcwise.tags import fill_tags, find_untagged
from arcwise.treebank import Batch

if TYPE_CHECKING:
    from arcwise.tagger.tagger import Tagger, TaggerPair


class Prepared(NamedTuple):
    batch: Batch  # with the tagger's tags
    words: Words
    faults: dict[int, DataError]  # the sentences whose tags some model cannot use


@dataclass(frozen=True)
class Pipeline:
    kind: str  # of the parser
    parser: Parser
    settings: dict[str, Any]  # complete, as `train -c` takes them
    guides: tuple["Pipeline | None", ...] = ()  # None stands for a guide whose trees come from a file
    tagger: "Tagger | TaggerPair | None" = None

    @property
    def n_guide_files(self) -> int:
        return self.guides.count(None)

    @property
    def all_settings(self) -> dict[str, Any]:
        return self.settings | ({"tagger": self.tagger.settings} if self.tagger else {})

    def prepare(self, batch: Batch, from_files: Sequence[Parse] = (), *, retag: bool = False) -> Prepared:
        """What the parser needs to see. Safe to call from several threads at once."""
        original = batch
        if self.tagger and (retag or find_untagged(batch).any()):
            batch = fill_tags(batch, self.tagger.tag(batch), retag=retag)
        outside, parses = iter(from_files), []
        faults: dict[int, DataError] = {}
        for guide in self.guides:
            if guide is None:
                parses.append(next(outside))
            else:
                _, words, guide_faults = guide.prepare(batch)
                parses.append(parse_words(guide.parser, words))
                faults |= guide_faults
        lexicon = self.parser.lexicon
        words = lexicon.extract(batch, parses)
        return Prepared(batch, words, faults | find_untaggable(lexicon, words, original))

    def parse(self, batch: Batch, *, retag: bool = False) -> Parse:
        _, words, faults = self.prepare(batch, retag=retag)
        if faults:
            raise faults[min(faults)]
        return parse_words(self.parser, words)

    def component(self) -> Component:
        parts = {f"guide{number}": guide.component() for number, guide in enumerate(self.guides, 1) if guide}
        if self.tagger:
            parts["tagger"] = self.tagger.component()
        return Component("pipeline", {"settings": self.settings}, parts={"parser": self.parser.component(), **parts})


def load_pipeline(component: Component) -> Pipeline:
    parts = component.parts
    parser = load_parser(parts["parser"])
    names = (f"guide{number + 1}" for number in range(parser.lexicon.n_guides))
    guides = tuple(load_pipeline(parts[name]) if name in parts else None for name in names)
    if any(guide and guide.n_guide_files for guide in guides):
        raise ValueError("a guide needs files of its own")
    tagger = import_module("arcwise.tagger.tagger").load(parts["tagger"]) if "tagger" in parts else None
    return Pipeline(parts["parser"].kind, parser, dict(component.meta["settings"]), guides, tagger)
