"""What a model knows about words."""

from collections import Counter
from dataclasses import dataclass, field, fields, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.words import Extractor
from arcwise.pipeline import Doc
from arcwise.system.storage import Component
from arcwise.treebank import Field, Strings
from arcwise.treebank.coverage import is_annotated

WHOLE_FIELDS = {"form": Field.FORM, "lemma": Field.LEMMA, "upos": Field.UPOS, "xpos": Field.XPOS, "feats": Field.FEATS}
TAG_COLUMNS = ("upos", "xpos")
MOST_ATTRIBUTES = 12
MOST_COUNTED_TAGS = 20
MOST_GUIDES = 16
RARE = 0.003  # attributes and tags of a smaller share of the words get no templates of their own


@dataclass(frozen=True, eq=False)
class Lexicon:
    vocabulary: NDArray[np.uint32] | None = None  # hashes of the known forms, lemmas and tags; None knows all
    tags: dict[str, list[str]] = field(default_factory=lambda: {name: [] for name in TAG_COLUMNS})  # frequent first
    attributes: list[str] = field(default_factory=list)  # of FEATS, which `[*]` stands for
    counted_tags: list[str] = field(default_factory=list)  # which `between` can count
    filled: list[str] = field(default_factory=list)  # the columns that most words have, where annotated at all
    usual_upos: dict[str, str] = field(default_factory=dict)  # of each XPOS
    is_mirrored: bool = False  # does the parser see each sentence from right to left?
    n_guides: int = 0  # other parsers, whose trees features may read
    shares: dict[str, float] = field(default_factory=dict)  # of the training words that have each column
    # Of the words whose form or tag training saw only once, which is how many new text has that are unknown.
    novelty: dict[str, float] = field(default_factory=dict)

    @classmethod
    def blank(cls, n_guides: int = 0) -> Self:
        """Enough to check templates with, before any data is read."""
        return cls(attributes=["Case"], counted_tags=["VERB"], n_guides=n_guides)

    @classmethod
    def collect(cls, doc: Doc, *, is_mirrored: bool = False) -> Self:
        batch = doc.batch
        columns = {name: doc.strings(field) for name, field in WHOLE_FIELDS.items() if field != Field.FORM}
        counts = {name: _count(column) for name, column in columns.items()}
        attributes: Counter[str] = Counter()
        for feats, count in counts["feats"].items():
            for item in feats.split("|"):
                attributes[item.partition("=")[0]] += count
        filled = [name for name in columns if 2 * counts[name].total() > is_annotated(batch, columns[name]).sum()]
        coarse = counts["xpos" if "xpos" in filled and "upos" not in filled else "upos"]
        words = Extractor([], None, ([], []), [], {}).extract(batch, None, doc.tags)
        values = words.table[words.word_tokens(), :4]
        uses = {"form": np.unique(values[:, 0], return_counts=True)[1].tolist()}
        uses |= {name: list(counts[name].values()) for name in TAG_COLUMNS}
        return cls(
            np.unique(values),
            {name: [tag for tag, _ in counts[name].most_common()] for name in TAG_COLUMNS},
            [name for name, count in attributes.most_common(MOST_ATTRIBUTES) if count > RARE * batch.n_words],
            [tag for tag, count in coarse.most_common(MOST_COUNTED_TAGS) if count > RARE * batch.n_words],
            filled,
            _usual_upos(columns["upos"], columns["xpos"]),
            is_mirrored,
            len(doc.guides),
            {name: round(column.total() / batch.n_words, 4) for name, column in counts.items()},
            {name: round(own.count(1) / max(sum(own), 1), 4) for name, own in uses.items()},
        )

    @classmethod
    def load(cls, component: Component) -> Self:
        meta = {item.name: component.get(item.name, item.type) for item in fields(cls)[1:]}  # type: ignore[arg-type]
        lexicon = cls(component.array("vocabulary", np.uint32, None), **meta)
        are_shares = all(0 <= share <= 1 for share in (*lexicon.shares.values(), *lexicon.novelty.values()))
        are_columns = tuple(lexicon.tags) == TAG_COLUMNS and WHOLE_FIELDS.keys() >= set(lexicon.filled)
        if not (are_shares and are_columns and 0 <= lexicon.n_guides <= MOST_GUIDES):
            raise ValueError("impossible lexicon")
        return lexicon

    def component(self) -> Component:
        assert self.vocabulary is not None
        meta = {item.name: getattr(self, item.name) for item in fields(self)[1:]}
        return Component("lexicon", meta, {"vocabulary": self.vocabulary})

    def merged(self, new: Lexicon, *, counts_both: bool = False) -> Lexicon:
        """Knows the words and tags of both, and keeps this one's wildcards, which its weights depend on."""
        assert self.vocabulary is not None and new.vocabulary is not None
        return replace(
            self,
            vocabulary=np.union1d(self.vocabulary, new.vocabulary),
            tags={name: list(dict.fromkeys(tags + new.tags[name])) for name, tags in self.tags.items()},
            counted_tags=list(dict.fromkeys(self.counted_tags + new.counted_tags * counts_both)),
            filled=[name for name in new.filled if name in self.filled] or self.filled,
            usual_upos=new.usual_upos | self.usual_upos,
            shares={name: min(share, new.shares.get(name, 0)) for name, share in self.shares.items()},
            novelty={name: min(share, new.novelty.get(name, 1)) for name, share in self.novelty.items()},
        )

    @property
    def needs_tags(self) -> bool:
        return "upos" in self.filled or "xpos" in self.filled


def _count(column: Strings) -> Counter[str]:
    codes, names = column
    counts = Counter(dict(zip(names, np.bincount(codes).tolist(), strict=True)))
    del counts["_"]
    return counts


def _usual_upos(coarse_column: Strings, fine_column: Strings) -> dict[str, str]:
    (upos_codes, upos), (xpos_codes, xpos) = coarse_column, fine_column
    pairs, counts = np.unique(xpos_codes.astype(np.int64) * len(upos) + upos_codes, return_counts=True)
    rarest_first = (divmod(pair, len(upos)) for pair in pairs[counts.argsort(kind="stable")].tolist())
    return {xpos[fine]: upos[coarse] for fine, coarse in rarest_first if "_" not in (xpos[fine], upos[coarse])}
