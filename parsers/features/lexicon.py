"""What a model knows about words, and the columns that its features read."""

import copy
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.batch import Batch, Field
from arcwise._core.program import NODE_FIELDS
from arcwise._core.whole_trees import write_tree_columns
from arcwise._core.words import Attribute, Extractor, Words, hash_text
from arcwise.storage import Component
from arcwise.treebank.coverage import is_annotated

if TYPE_CHECKING:
    from arcwise.parser import Parse

WHOLE_FIELDS = {"form": Field.FORM, "lemma": Field.LEMMA, "upos": Field.UPOS, "xpos": Field.XPOS, "feats": Field.FEATS}
MOST_ATTRIBUTES = 12
MOST_COUNTED_TAGS = 20
MOST_GUIDES = 16
USUAL_NOVELTY = 0.3
RARE = 0.003  # attributes and tags of a smaller share of the words get no templates of their own

Cut = tuple[Attribute, int, str]
Parameter = int | tuple[Cut, ...]


class Lexicon:
    def __init__(
        self,
        vocabulary: NDArray[np.uint32] | None,
        tags: dict[str, list[str]],
        attributes: Sequence[str],
        counted_tags: Sequence[str],
        filled: Sequence[str],
        usual_upos: dict[str, str],
        is_mirrored: bool = False,
        n_guides: int = 0,
        shares: dict[str, float] | None = None,
        novelty: dict[str, float] | None = None,
    ) -> None:
        self.vocabulary = vocabulary  # hashes of the known forms, lemmas and tags
        self.tags = {name: list(tags.get(name, ())) for name in ("upos", "xpos")}  # the most frequent first
        self.attributes = list(attributes)  # of FEATS, which `[*]` stands for
        self.counted_tags = list(counted_tags)  # which `between` can count
        self.wild_tags = self.counted_tags  # which `between(…,*)` stands for
        self.filled = [name for name in WHOLE_FIELDS if name in filled]  # for most words, where annotated at all
        # Of the training words that have each column; a model without them knows only what `filled` implies.
        self.shares = dict.fromkeys(self.filled, 0.5) if shares is None else _floats(shares)
        # Of the words whose form or tag training saw only once, which is how many new text has that are unknown.
        self.novelty = {"form": USUAL_NOVELTY} if novelty is None else _floats(novelty)
        self.usual_upos = usual_upos  # of each XPOS
        self.is_mirrored = bool(is_mirrored)  # does the parser see each sentence from right to left?
        self.n_guides = range(MOST_GUIDES + 1).index(n_guides)  # other parsers, whose trees features may read
        self._columns: dict[tuple[Field, Attribute, Parameter], int] = {
            (field, Attribute.WHOLE, 0): index for index, field in enumerate(WHOLE_FIELDS.values())
        }

    @classmethod
    def blank(cls, n_guides: int = 0) -> Self:
        """Enough to check templates with, before any data is read."""
        return cls(None, {}, ["Case"], ["VERB"], [], {}, n_guides=n_guides)

    @classmethod
    def collect(cls, batch: Batch, *, is_mirrored: bool = False, n_guides: int = 0) -> Self:
        counts = {name: _count(batch, field) for name, field in WHOLE_FIELDS.items() if field != Field.FORM}
        attributes: Counter[str] = Counter()
        for feats, count in counts["feats"].items():
            for item in feats.split("|"):
                attributes[item.partition("=")[0]] += count
        filled = [
            name
            for name, column in counts.items()
            if 2 * column.total() > is_annotated(batch, WHOLE_FIELDS[name]).sum()
        ]
        coarse = counts["xpos" if "xpos" in filled and "upos" not in filled else "upos"]
        words = Extractor([], None, ([], []), [], {}).extract(batch)
        values = words.table[words.word_tokens(), :4]
        uses = {"form": np.unique(values[:, 0], return_counts=True)[1].tolist()}
        uses |= {name: list(counts[name].values()) for name in ("upos", "xpos")}
        return cls(
            np.unique(values),
            {name: [tag for tag, _ in counts[name].most_common()] for name in ("upos", "xpos")},
            [name for name, count in attributes.most_common(MOST_ATTRIBUTES) if count > RARE * batch.n_words],
            [tag for tag, count in coarse.most_common(MOST_COUNTED_TAGS) if count > RARE * batch.n_words],
            filled,
            _usual_upos(batch),
            is_mirrored,
            n_guides,
            {name: round(column.total() / batch.n_words, 4) for name, column in counts.items()},
            {name: round(own.count(1) / max(sum(own), 1), 4) for name, own in uses.items()},
        )

    @classmethod
    def load(cls, component: Component) -> Self:
        return cls(component.arrays["vocabulary"], **component.meta)

    def component(self) -> Component:
        assert self.vocabulary is not None
        meta = {
            name: getattr(self, name)
            for name in ("tags", "attributes", "counted_tags", "filled", "usual_upos", "is_mirrored", "n_guides")
        }
        meta |= {"shares": self.shares, "novelty": self.novelty}
        return Component("lexicon", meta, {"vocabulary": self.vocabulary})

    def merged(self, new: "Lexicon", *, counts_both: bool = False) -> "Lexicon":
        """Knows the words and tags of both, and keeps this one's wildcards, which its weights depend on."""
        assert self.vocabulary is not None and new.vocabulary is not None
        return Lexicon(
            np.union1d(self.vocabulary, new.vocabulary),
            {name: list(dict.fromkeys(tags + new.tags[name])) for name, tags in self.tags.items()},
            self.attributes,
            list(dict.fromkeys(self.counted_tags + new.counted_tags * counts_both)),
            [name for name in new.filled if name in self.filled] or self.filled,
            new.usual_upos | self.usual_upos,
            self.is_mirrored,
            self.n_guides,
            {name: min(share, new.shares.get(name, 0)) for name, share in self.shares.items()},
            {name: min(share, new.novelty.get(name, 1)) for name, share in self.novelty.items()},
        )

    def with_wildcards(self, attributes: Sequence[str], tags: Sequence[str]) -> "Lexicon":
        """For compiling another model's templates: it adds its columns to this lexicon's."""
        view = copy.copy(self)
        view.attributes, view.wild_tags = list(attributes), list(tags)
        return view

    @property
    def needs_tags(self) -> bool:
        return "upos" in self.filled or "xpos" in self.filled

    def column(self, field: Field, attribute: Attribute, parameter: Parameter = 0) -> int:
        """The index of a column of `Words.table`, which is added if it is new."""
        if (field, attribute, parameter) not in self._columns:
            self._columns[field, attribute, parameter] = len(self._columns)
            vars(self).pop("_extractor", None)
        return self._columns[field, attribute, parameter]

    def extract(self, batch: Batch, guides: Sequence["Parse"] = (), dropped: NDArray[np.uint8] | None = None) -> Words:
        """See `Extractor.extract` for `dropped`."""
        words = self._extractor.extract(batch, dropped)
        for number, guide in zip(range(self.n_guides), guides, strict=True):
            self.show_guide(words, number, guide)
        return words

    def show_guide(self, words: Words, number: int, guide: "Parse") -> None:
        """Fills the columns that read one guide, counted from 0."""
        columns = [
            (index, parameter % len(NODE_FIELDS))
            for (_, attribute, parameter), index in self._columns.items()
            if attribute == Attribute.EXTERNAL
            and isinstance(parameter, int)
            and parameter // len(NODE_FIELDS) == number
        ]
        labels = _hash_labels(tuple(guide.label_names))[guide.labels]
        write_tree_columns(words, guide.heads, labels, columns, is_mirrored=self.is_mirrored)

    @cached_property
    def _extractor(self) -> Extractor:
        return Extractor(
            list(self._columns)[len(WHOLE_FIELDS) :],
            self.vocabulary,
            list(self.tags.values()),
            self.counted_tags,
            self.usual_upos,
            self.is_mirrored,
        )


def _floats(numbers: dict[str, float]) -> dict[str, float]:
    return {name: min(max(float(number), 0), 1) for name, number in numbers.items()}


@lru_cache(2 * MOST_GUIDES)
def _hash_labels(names: tuple[str, ...]) -> NDArray[np.uint32]:
    return np.array([hash_text(name) for name in names], np.uint32)


def _count(batch: Batch, field: Field) -> Counter[str]:
    codes, names = batch.strings(field)
    counts = Counter(dict(zip(names, np.bincount(codes).tolist(), strict=True)))
    del counts["_"]
    return counts


def _usual_upos(batch: Batch) -> dict[str, str]:
    (upos_codes, upos), (xpos_codes, xpos) = batch.strings(Field.UPOS), batch.strings(Field.XPOS)
    pairs, counts = np.unique(xpos_codes.astype(np.int64) * len(upos) + upos_codes, return_counts=True)
    rarest_first = (divmod(pair, len(upos)) for pair in pairs[counts.argsort(kind="stable")].tolist())
    return {xpos[fine]: upos[coarse] for fine, coarse in rarest_first if "_" not in (xpos[fine], upos[coarse])}
