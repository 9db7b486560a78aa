"""How much each member's vote counts: given, or learned from the members' parses of dev data."""

import json
import math
import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

from arcwise.errors import DataError, UsageError
from arcwise.progress import Progress
from arcwise.system.files import open_output
from arcwise.treebank import DEFAULT_OPTIONS, Batch, Field, ReadOptions, Source, source_name
from arcwise.treebank.aligned import read_aligned

type Grouping = Literal["overall", "pos", "label"]

PRIOR_WORDS = 20  # a group's accuracy starts from this many words of the member's overall accuracy
LIGHTEST, HEAVIEST = 1e-9, 1e9  # bounds on the largest weight
NEUTRAL_WORDS = {"dev", "test", "train", "conll", "conllu", "conllx", "gz", "bz2", "xz", "zst"}  # in files' names
DIGITS = 6  # of the largest weight, when weights become whole numbers


@dataclass(frozen=True)
class MemberWeights:
    overall: float
    groups: dict[str, float] = field(default_factory=dict)  # by tag or label; others get `overall`
    file: str = ""  # what it was learned from


@dataclass(frozen=True)
class VoteWeights:
    by: Grouping
    members: list[MemberWeights]

    def __post_init__(self) -> None:
        if self.by not in get_args(Grouping.__value__):
            raise UsageError(f"weights are by {', '.join(get_args(Grouping.__value__))}, not {self.by!r}")
        if not all(0 <= weight <= HEAVIEST for weight in self._all()):
            raise UsageError(f"a weight is a number from 0 to {HEAVIEST:,.0f}")
        if max(self._all(), default=0) < LIGHTEST:
            raise UsageError("at least one weight must be above 0")

    def _all(self) -> list[float]:
        return [weight for member in self.members for weight in (member.overall, *member.groups.values())]

    @classmethod
    def given(cls, weights: Sequence[float]) -> Self:
        return cls("overall", [MemberWeights(weight) for weight in weights])

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            values = json.loads(Path(path).read_bytes())
            return cls(values["by"], [MemberWeights(**member) for member in values["members"]])
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, UsageError) as error:
            cause = f"not a file of vote weights ({error}); `arcwise vote --learn` writes one"
            raise DataError(cause, file=os.fspath(path)) from None

    def save(self, path: str | os.PathLike[str] | None) -> None:
        with open_output(path) as output:
            output.write(json.dumps(asdict(self), indent=2).encode() + b"\n")

    def matched(self, files: Sequence[Source], progress: Progress) -> Self:
        """Learned weights in the order of `files`, as far as the names tell which parser wrote each."""
        if not all(member.file for member in self.members):
            return self
        names = list(map(source_name, files))
        old, new = _name_keys([member.file for member in self.members]), _name_keys(names)
        places = {i: old.index(key) for i, key in enumerate(new) if old.count(key) == new.count(key) == 1}
        if len(places) < len(new) - 1 and any(i != place for i, place in places.items()):
            learned = ", ".join(member.file for member in self.members)
            raise UsageError(f"the weights were learned from {learned}; give those parsers' files in that order")
        rest = (place for place in range(len(old)) if place not in places.values())
        members = [self.members[places[i] if i in places else next(rest)] for i in range(len(new))]
        if members != self.members or len(places) < len(new):
            progress.note(
                "weights: " + ", ".join(f"{a} has those of {b.file}" for a, b in zip(names, members, strict=True))
            )
        return type(self)(self.by, members)

    def of_words(self, batches: Sequence[Batch]) -> NDArray[np.float64]:
        """[member, word], times a power of ten, so that decimal weights round to whole numbers and tie exactly."""
        scale = 10.0 ** (DIGITS - math.ceil(math.log10(max(self._all()))))
        weights = np.empty((len(batches), batches[0].n_words))
        for row, member, batch in zip(weights, self.members, batches, strict=True):
            codes, names = _groups(batch, self.by)
            row[:] = (scale * np.array([member.groups.get(name, member.overall) for name in names]))[codes]
        return weights


def _name_keys(files: Sequence[str]) -> list[set[str]]:
    """The words that tell each path from the others."""
    words = [set(re.findall(r"[^\W_]+", file.lower())) - NEUTRAL_WORDS for file in files]
    return [own - set.intersection(*words) for own in words]


def _groups(batch: Batch, by: Grouping) -> tuple[NDArray[np.int32], list[str]]:
    """Each word's group, from the member's own columns: gold ones are not there when the weights are used."""
    if by == "overall":
        return np.zeros(batch.n_words, np.int32), [""]
    if by == "label":
        return batch.strings(Field.DEPREL)
    codes, names = batch.strings(Field.UPOS)
    if "_" not in names:
        return codes, names
    fine_codes, fine_names = batch.strings(Field.XPOS)
    return np.where(codes == names.index("_"), fine_codes + len(names), codes), names + fine_names


def shared_labels(batches: Sequence[Batch]) -> tuple[NDArray[np.int32], list[str]]:
    """DEPREL as [member, word] codes into one list of names; `_` is -1."""
    known = {"_": -1}
    labels = np.empty((len(batches), batches[0].n_words), np.int32)
    for row, batch in zip(labels, batches, strict=True):
        codes, names = batch.strings(Field.DEPREL)
        row[:] = np.array([known.setdefault(name, len(known) - 1) for name in names], np.int32)[codes]
    return labels, list(known)[1:]


def learn_weights(
    gold: Source, members: Sequence[Source], by: Grouping = "overall", options: ReadOptions = DEFAULT_OPTIONS
) -> VoteWeights:
    """Sagae and Lavie's (2006) weights: the share of a member's words that have the right head and label."""
    n_seen: list[Counter[str]] = [Counter() for _ in members]
    n_right: list[Counter[str]] = [Counter() for _ in members]
    for batches in read_aligned([gold, *members], options, "gold"):
        gold_heads, (labels, _) = batches[0].heads(), shared_labels(batches)
        is_known = gold_heads >= 0
        for i, batch in enumerate(batches[1:]):
            is_right = is_known & (batch.heads() == gold_heads) & ((labels[i + 1] == labels[0]) | (labels[0] < 0))
            codes, names = _groups(batch, by)
            for counter, words in ((n_seen[i], is_known), (n_right[i], is_right)):
                for name, count in zip(names, np.bincount(codes[words], minlength=len(names)).tolist(), strict=True):
                    counter[name] += count
    if not any(counter.total() for counter in n_right):
        cause = "no member has any of its arcs; learning weights needs gold trees, and parses of the same sentences"
        raise DataError(cause, file=source_name(gold))
    learned = []
    for source, seen, right in zip(members, n_seen, n_right, strict=True):
        overall = right.total() / seen.total()
        groups = {
            name: round((right[name] + PRIOR_WORDS * overall) / (count + PRIOR_WORDS), 4)
            for name, count in sorted(seen.items())
            if count and by != "overall"
        }
        learned.append(MemberWeights(round(overall, 4), groups, source_name(source)))
    return VoteWeights(by, learned)
