"""The graph parser."""

from abc import abstractmethod
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcwise._core.graph.graph_run import GraphRun
from arcwise._core.graph.part_scoring import LinearScoring
from arcwise._core.graph.pruner import Pruner
from arcwise._core.scoring.labeller import Labeller
from arcwise._core.scoring.words import Words
from arcwise.features import Layout, Lexicon, Linear, scopes
from arcwise.mst.calibration import Calibration, Odds
from arcwise.mst.parts import PARTS
from arcwise.mst.search import Search
from arcwise.pipeline import PLAIN, Request
from arcwise.syntax.linear_labeller import LabelModel
from arcwise.syntax.parser import Heads, Parser
from arcwise.syntax.unique_labels import label_by_margin
from arcwise.system.storage import Component
from arcwise.treebank import Parse, Ranking, word_indices


class Bound(NamedTuple):
    """A parser's scores for one batch."""

    run: GraphRun
    labeller: Labeller
    label_names: list[str]
    vectors: NDArray[np.float32] | None = None  # for `Parse`


class GraphParser(Parser):
    """What a graph parser does with its scores, wherever they come from."""

    abilities: ClassVar[Collection[str]] = ("confidence", "k_best", "keep_arcs")

    search: Search
    head_calibration: Calibration
    label_calibration: Calibration
    most_heads: int
    threshold: float

    @property
    def single_root(self) -> bool:
        return self.search.single_root

    @abstractmethod
    def bind(self, words: Words, request: Request) -> Bound: ...

    def parse(self, words: Words, request: Request = PLAIN, forced_heads: Heads | None = None) -> Parse:
        parse, head_odds, label_odds = self.parse_with_odds(words, request, forced_heads)
        if request.confidence:
            parse.probabilities["HeadProb"] = self.head_calibration.probabilities(head_odds, head_odds)
            parse.probabilities["LabelProb"] = self.label_calibration.probabilities(label_odds, head_odds)
        return parse

    def parse_with_odds(
        self, words: Words, request: Request, forced_heads: Heads | None = None
    ) -> tuple[Parse, Odds, Odds]:
        """The uncalibrated log odds of the heads and the labels are there only if the request asks for confidence."""
        run, labeller, label_names, vectors = self.bind(words, request)
        temperature = self.head_calibration.temperature if request.confidence else 0
        heads, head_odds, sentences, scores = run.parse(forced_heads, request.k_best or 0, temperature)

        def label(trees: NDArray[np.int32], chosen: NDArray[np.int32]) -> tuple[NDArray[np.int32], Odds]:
            odds = np.zeros(len(trees), np.float32)
            wanted, warmth = odds if request.confidence else None, self.label_calibration.temperature
            return self.label(labeller, words, trees, chosen, wanted, warmth), odds

        if request.k_best:
            ranking = Ranking(sentences, np.arange(len(sentences)) - np.searchsorted(sentences, sentences), scores)
            labels, label_odds = _label_by_rank(words, heads, ranking, label)
        else:
            ranking, (labels, label_odds) = None, label(heads, words.longest_first())
        n_proved = run.decoder.n_proved if self.search.can_prove else None
        return Parse(heads, labels, label_names, {}, ranking, n_proved, vectors), head_odds, label_odds

    def label(
        self, labeller: Labeller, words: Words, heads: Heads, sentences: Heads, odds: Odds | None, temperature: float
    ) -> NDArray[np.int32]:
        return labeller.label_trees(words, heads, sentences, odds=odds, temperature=temperature)

    def decoding_meta(self) -> dict[str, Any]:
        parts = {name: asdict(getattr(self, name)) for name in ("search", "head_calibration", "label_calibration")}
        return parts | {"most_heads": self.most_heads, "threshold": self.threshold}


def load_decoding(component: Component) -> tuple[Search, Calibration, Calibration, int, float]:
    def part(name: str) -> Component:
        return Component(name, component.get(name, dict[str, Any]))

    types: dict[str, Any] = {field.name: field.type for field in fields(Search)} | {"decoder": str}
    search = Search(**{name: part("search").get(name, expected) for name, expected in types.items()})
    heads, labels = (
        Calibration(own.get("temperature", float), own.get("weights", list[float]))
        for own in map(part, ("head_calibration", "label_calibration"))
    )
    return search, heads, labels, component.get("most_heads", int), component.get("threshold", float)


def _label_by_rank(
    words: Words,
    heads: NDArray[np.int32],
    ranking: Ranking,
    label: Callable[[NDArray[np.int32], NDArray[np.int32]], tuple[NDArray[np.int32], Odds]],
) -> tuple[NDArray[np.int32], Odds]:
    """One tree of each sentence at a time, since a labeller may be bound to these very words."""
    labels, odds = np.zeros_like(heads), np.zeros(len(heads), np.float32)
    starts = np.concatenate([[0], np.diff(words.starts)[ranking.sentences].cumsum()])
    for rank in range(ranking.ranks.max(initial=-1) + 1):
        trees = np.flatnonzero(ranking.ranks == rank)
        places, own = word_indices(starts, trees), word_indices(words.starts, ranking.sentences[trees])
        ranked = np.zeros(words.n_words, np.int32)
        ranked[own] = heads[places]
        labels[places], odds[places] = (values[own] for values in label(ranked, ranking.sentences[trees]))
    return labels, odds


@dataclass(frozen=True)
class MstParser(GraphParser):
    layout: Layout
    pruner: Linear
    parts: dict[str, Linear]
    labels: LabelModel
    search: Search
    head_calibration: Calibration
    label_calibration: Calibration
    most_heads: int
    threshold: float
    weighs_repeats: bool = True  # in format 1, a unique label goes to the first sibling that wants it

    def prune(self, words: Words) -> Pruner:
        return Pruner(self.pruner.scorer, words, self.most_heads, self.threshold)

    def run(self, words: Words) -> GraphRun:
        scorers = {PARTS[name].kind: linear.scorer for name, linear in self.parts.items()}
        return self.search.run(LinearScoring(self.prune(words), scorers))

    def bind(self, words: Words, request: Request) -> Bound:
        return Bound(self.run(words), self.labels.kernel, self.labels.names)

    def label(
        self, labeller: Labeller, words: Words, heads: Heads, sentences: Heads, odds: Odds | None, temperature: float
    ) -> NDArray[np.int32]:
        if not (self.labels.unique and self.weighs_repeats):
            return super().label(labeller, words, heads, sentences, odds, temperature)
        return label_by_margin(self._free_labeller, labeller, self.labels, words, heads, sentences, odds, temperature)

    @cached_property
    def _free_labeller(self) -> Labeller:
        return replace(self.labels, unique=[]).kernel

    def component(self) -> Component:
        parts = {name: linear.component() for name, linear in {"pruner": self.pruner, **self.parts}.items()}
        parts |= {"lexicon": self.layout.lexicon.component(), "labels": self.labels.component()}
        return Component("mst", self.decoding_meta() | {"weighs_repeats": self.weighs_repeats}, parts=parts)


def load(component: Component) -> MstParser:
    layout, stored = Layout(Lexicon.load(component.part("lexicon"))), component.parts
    return MstParser(
        layout,
        Linear.load(component.part("pruner"), scopes.ARC, layout, 1),
        {name: Linear.load(stored[name], part.scope, layout, 1) for name, part in PARTS.items() if name in stored},
        LabelModel.stored(component.part("labels"), scopes.TREE_LABEL, layout),
        *load_decoding(component),
        component.meta.get("weighs_repeats") is True,
    )
