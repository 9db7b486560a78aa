"""The graph parser."""

from dataclasses import asdict, dataclass

import numpy as np

from arcwise._core.graph import GraphRun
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


@dataclass(frozen=True)
class MstParser:
    lexicon: Lexicon
    pruner: Linear
    parts: dict[str, Linear]
    labels: LabelModel
    search: Search
    head_calibration: Calibration
    label_calibration: Calibration
    most_heads: int
    threshold: float

    @property
    def single_root(self) -> bool:
        return self.search.single_root

    def prune(self, words: Words) -> Pruner:
        return Pruner(self.pruner.scorer, words, self.most_heads, self.threshold)

    def run(self, words: Words) -> GraphRun:
        scorers = {PARTS[name].kind: linear.scorer for name, linear in self.parts.items()}
        return self.search.run(LinearScoring(self.prune(words), scorers))

    def parse(self, words: Words, request: Request = BEST_TREE) -> Parse:
        parse, head_odds, label_odds = self.parse_with_odds(words, request)
        if request.confidence:
            parse.probabilities["HeadProb"] = self.head_calibration.probabilities(head_odds, head_odds)
            parse.probabilities["LabelProb"] = self.label_calibration.probabilities(label_odds, head_odds)
        return parse

    def parse_with_odds(self, words: Words, request: Request) -> tuple[Parse, Odds, Odds]:
        """The uncalibrated log odds of the heads and the labels are there only if the request asks for confidence."""
        run = self.run(words)
        temperature = self.head_calibration.temperature if request.confidence else 0
        heads, head_odds, sentences, scores = run.parse(request.forced_heads, request.k_best or 0, temperature)
        ranking = None
        if request.k_best:
            ranking = Ranking(sentences, np.arange(len(sentences)) - np.searchsorted(sentences, sentences), scores)
            words = words.select(sentences)
        label_odds = np.zeros(len(heads), np.float32)
        labels = self.labels.kernel.label_trees(
            words,
            heads,
            np.arange(words.n_sentences, dtype=np.int32),
            odds=label_odds if request.confidence else None,
            temperature=self.label_calibration.temperature,
        )
        n_proved = run.decoder.n_proved if self.search.decoder == "dual" else None
        return Parse(heads, labels, self.labels.names, {}, ranking, n_proved), head_odds, label_odds

    def component(self) -> Component:
        meta = {name: asdict(getattr(self, name)) for name in ("search", "head_calibration", "label_calibration")}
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
        LabelModel.load(stored["labels"], scopes.TREE_LABEL, lexicon),
        Search(**meta["search"]),
        Calibration(**meta["head_calibration"]),
        Calibration(**meta["label_calibration"]),
        meta["most_heads"],
        meta["threshold"],
    )
