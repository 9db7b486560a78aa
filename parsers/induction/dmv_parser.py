"""Parses with an induced Dependency Model with Valence."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from arcwise._core.decode.valence import best_trees
from arcwise._core.scoring.words import Words
from arcwise.features import Layout
from arcwise.features.lexicon import TAG_COLUMNS, WHOLE_FIELDS, Lexicon
from arcwise.induction.sequences import TagSet, punctuation_of
from arcwise.pipeline import PLAIN, Request
from arcwise.syntax.label_set import LabelSet
from arcwise.syntax.parser import Heads, Parser
from arcwise.system.storage import Component
from arcwise.treebank import Field, Parse

PIECE_WORDS = 200  # a longer sentence is parsed in pieces, since the chart takes cubic time
TABLES = ("root", "stop", "attach")
LABELS = LabelSet(["root", "dep", "punct"], [True, False, False], [False, True, True])
ROOT, DEP, PUNCT = range(3)

type Table = NDArray[np.float64]
type Tables = tuple[Table, Table, Table]  # see `valence.expect`


def distance_scores(length_bias: float) -> Table:
    return -length_bias * (np.arange(PIECE_WORDS, dtype=np.float64) - 1)


class DmvParser(Parser):
    labels, single_root = LABELS, True

    def __init__(self, tag_set: TagSet, scores: Tables, length_bias: float) -> None:
        self.tag_set, self.layout, self.scores, self.length_bias = tag_set, tag_set.layout, scores, length_bias

    @property
    def reads(self) -> Collection[Field]:
        return [WHOLE_FIELDS[self.tag_set.column]]

    def parse(self, words: Words, request: Request = PLAIN, forced_heads: Heads | None = None) -> Parse:
        """Punctuation and the roots of later pieces depend on the first piece's root, or else on the first word."""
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
            "dmv", meta, dict(zip(TABLES, self.scores, strict=True)), {"lexicon": self.layout.lexicon.component()}
        )


def load(component: Component) -> DmvParser:
    tag_set = TagSet(Layout(Lexicon.load(component.part("lexicon"))), component.get("column", str))
    if tag_set.column not in TAG_COLUMNS or not tag_set.names:
        raise ValueError("it has no tags")
    n = tag_set.size
    shapes = zip(TABLES, [(n,), (n, 2, 2), (n, 2, 2, n)], strict=True)
    root, stop, attach = (component.array(name, np.float64, *shape) for name, shape in shapes)
    return DmvParser(tag_set, (root, stop, attach), component.get("length_bias", float))
