"""The graph parser."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcwise._core.graph import GraphRun
from arcwise._core.labeller import Labeller
from arcwise._core.pruner import Pruner
from arcwise._core.scoring import LinearScoring
from arcwise._core.words import Words
from arcwise.features import scopes
from arcwise.features.lexicon import Lexicon
from arcwise.features.linear import Linear
from arcwise.labels import LabelModel
from arcwise.mst.calibration import Calibration, Odds
from arcwise.mst.parts import PARTS
from arcwise.mst.search import Search
from arcwise.parser import BEST_TREE, Parse, Ranking, Request
from arcwise.storage import Component
from arcwise.treebank import Field, Strings
from arcwise.treebank.trees import word_indices


class Bound(NamedTuple):
    """A parser's scores for one batch."""

    run: GraphRun
    labeller: Labeller
    label_names: list[str]
    tags: dict[Field, Strings]


class GraphParser(ABC):
    """What a graph parser does with its scores, wherever they come from."""

    search: Search
    head_calibration: Calibration
    label_calibration: Calibration

    @property
    def single_root(self) -> bool:
        return self.search.single_root

    @abstractmethod
    def bind(self, words: Words) -> Bound: ...

    def parse(self, words: Words, request: Request = BEST_TREE) -> Parse:
        parse, head_odds, label_odds = self.parse_with_odds(words, request)
        if request.confidence:
            parse.probabilities["HeadProb"] = self.head_calibration.probabilities(head_odds, head_odds)
            parse.probabilities["LabelProb"] = self.label_calibration.probabilities(label_odds, head_odds)
        return parse

    def parse_with_odds(self, words: Words, request: Request) -> tuple[Parse, Odds, Odds]:
        """The uncalibrated log odds of the heads and the labels are there only if the request asks for confidence."""
        run, labeller, label_names, tags = self.bind(words)
        temperature = self.head_calibration.temperature if request.confidence else 0
        heads, head_odds, sentences, scores = run.parse(request.forced_heads, request.k_best or 0, temperature)

        def label(trees: NDArray[np.int32], chosen: NDArray[np.int32]) -> tuple[NDArray[np.int32], Odds]:
            odds = np.zeros(len(trees), np.float32)
            wanted, warmth = odds if request.confidence else None, self.label_calibration.temperature
            return labeller.label_trees(words, trees, chosen, odds=wanted, temperature=warmth), odds

        if request.k_best:
            ranking = Ranking(sentences, np.arange(len(sentences)) - np.searchsorted(sentences, sentences), scores)
            labels, label_odds = _label_by_rank(words, heads, ranking, label)
        else:
            ranking, (labels, label_odds) = None, label(heads, np.arange(words.n_sentences, dtype=np.int32))
        n_proved = run.decoder.n_proved if self.search.can_prove else None
        return Parse(heads, labels, label_names, {}, ranking, n_proved, tags), head_odds, label_odds

    def decoding_meta(self) -> dict[str, Any]:
        return {name: asdict(getattr(self, name)) for name in ("search", "head_calibration", "label_calibration")}


def load_decoding(meta: Mapping[str, Any]) -> tuple[Search, Calibration, Calibration]:
    return Search(**meta["search"]), Calibration(**meta["head_calibration"]), Calibration(**meta["label_calibration"])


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
    lexicon: Lexicon
    pruner: Linear
    parts: dict[str, Linear]
    labels: LabelModel
    search: Search
    head_calibration: Calibration
    label_calibration: Calibration
    most_heads: int
    threshold: float

    def prune(self, words: Words) -> Pruner:
        return Pruner(self.pruner.scorer, words, self.most_heads, self.threshold)

    def run(self, words: Words) -> GraphRun:
        scorers = {PARTS[name].kind: linear.scorer for name, linear in self.parts.items()}
        return self.search.run(LinearScoring(self.prune(words), scorers))

    def bind(self, words: Words) -> Bound:
        return Bound(self.run(words), self.labels.kernel, self.labels.names, {})

    def component(self) -> Component:
        meta = self.decoding_meta()
        parts = {name: linear.component() for name, linear in {"pruner": self.pruner, **self.parts}.items()}
        parts |= {"lexicon": self.lexicon.component(), "labels": self.labels.component()}
        return Component("mst", meta | {"most_heads": self.most_heads, "threshold": self.threshold}, parts=parts)


def load(component: Component) -> MstParser:
    meta, stored = component.meta, component.parts
    lexicon = Lexicon.load(stored["lexicon"])
    return MstParser(
        lexicon,
        Linear.load(stored["pruner"], scopes.ARC, lexicon, 1),
        {name: Linear.load(stored[name], part.scope, lexicon, 1) for name, part in PARTS.items() if name in stored},
        LabelModel.stored(stored["labels"], scopes.TREE_LABEL, lexicon),
        *load_decoding(meta),
        meta["most_heads"],
        meta["threshold"],
    )
