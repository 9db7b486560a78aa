"""Parses with an induced Dependency Model with Valence."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from arcwise._core.valence import best_trees
from arcwise._core.words import Words
from arcwise.errors import UsageError
from arcwise.features.lexicon import Lexicon
from arcwise.induction.sequences import TagSet, punctuation_of
from arcwise.label_set import LabelSet
from arcwise.parser import BEST_TREE, Parse, Request
from arcwise.storage import Component

PIECE_WORDS = 200  # a longer sentence is parsed in pieces, since the chart takes cubic time
TABLES = ("root", "stop", "attach")
LABELS = LabelSet(["root", "dep", "punct"], [True, False, False], [False, True, True])
ROOT, DEP, PUNCT = range(3)

Table: TypeAlias = NDArray[np.float64]
Tables: TypeAlias = tuple[Table, Table, Table]  # see `valence.expect`


def distance_scores(length_bias: float) -> Table:
    return -length_bias * (np.arange(PIECE_WORDS, dtype=np.float64) - 1)


@dataclass(frozen=True, eq=False)
class DmvParser:
    tag_set: TagSet
    scores: Tables
    length_bias: float
    single_root: bool = True
    labels: LabelSet = LABELS

    @property
    def lexicon(self) -> Lexicon:
        return self.tag_set.lexicon

    def parse(self, words: Words, request: Request = BEST_TREE) -> Parse:
        """Punctuation and the roots of later pieces depend on the first piece's root, or else on the first word."""
        if not request.is_plain:
            raise UsageError("--confidence, --k-best and --keep-arcs need an mst model, and this one is a dmv")
        assert words.batch is not None
        is_punctuation = punctuation_of(words.batch)
        tags, starts, kept = self.tag_set.encode(words, is_punctuation).in_pieces(PIECE_WORDS)
        found = best_trees(tags, starts, self.scores, distance_scores(self.length_bias))
        firsts, lengths = words.starts[:-1], np.diff(words.starts)
        piece_roots = np.append(kept[found < 0], words.n_words)
        roots = piece_roots[piece_roots.searchsorted(firsts)]
        roots = np.where(roots < words.starts[1:], roots, firsts)
        heads = np.repeat(roots, lengths)
        heads[kept[found >= 0]] = kept[found[found >= 0]]
        heads += 1 - np.repeat(firsts, lengths)
        labels = np.where(is_punctuation, PUNCT, DEP)
        heads[roots], labels[roots] = 0, ROOT
        return Parse(heads.astype(np.int32), labels.astype(np.int32), LABELS.names)

    def component(self) -> Component:
        meta = {"column": self.tag_set.column, "length_bias": self.length_bias}
        return Component(
            "dmv", meta, dict(zip(TABLES, self.scores, strict=True)), {"lexicon": self.lexicon.component()}
        )


def load(component: Component) -> DmvParser:
    tag_set = TagSet(Lexicon.load(component.parts["lexicon"]), component.meta["column"])
    root, stop, attach = scores = [component.arrays[name] for name in TABLES]
    length_bias = float(component.meta["length_bias"])
    if not tag_set.names or root.shape != (tag_set.size,):
        raise ValueError("its tables do not fit its tags")
    if not (np.isfinite(length_bias) and all(np.isfinite(table).all() for table in scores)):
        raise ValueError("a score is not finite")
    return DmvParser(tag_set, (root, stop, attach), length_bias)
