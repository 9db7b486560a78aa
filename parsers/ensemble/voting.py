"""Streams several parsers' outputs into one, by voting on arcs."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from arcwise._core.compare.ballot import elect, head_probabilities
from arcwise._core.decode.arcs import Decoder
from arcwise._core.decode.eisner import Eisner
from arcwise._core.decode.factors import LONG
from arcwise._core.decode.spanning import ChuLiuEdmonds
from arcwise.ensemble.vote_weights import VoteWeights, shared_labels
from arcwise.errors import UsageError
from arcwise.pipeline import Doc
from arcwise.progress import WARNINGS, Progress
from arcwise.system.files import FilePath
from arcwise.system.threads import ordered_map, usable_cpus
from arcwise.treebank import (
    Batch,
    Column,
    ColumnNames,
    Field,
    ReadOptions,
    Source,
    Strings,
    as_conllu,
    as_read,
    error_at,
    listed,
    read_text,
    render,
    source_name,
)
from arcwise.treebank.aligned import read_aligned

type Method = Literal["chu-liu-edmonds", "eisner", "word"]
type Votes = Literal["labelled", "heads-first"]


@dataclass(frozen=True)
class Rules:
    method: Method = "chu-liu-edmonds"
    votes: Votes = "labelled"
    weights: VoteWeights | None = None  # None is equal weights
    single_root: bool | None = None  # None follows the members, sentence by sentence
    uses_head_prob: bool = True
    confidence: bool = False
    keep_deps: bool = False
    keeps_columns: bool = True  # of the first member, rather than write CoNLL-U

    def __post_init__(self) -> None:
        for name, choices in ("method", get_args(Method.__value__)), ("votes", get_args(Votes.__value__)):
            if getattr(self, name) not in choices:
                raise UsageError(f"{name} is one of {', '.join(choices)}, not {getattr(self, name)!r}")


class _SpareLabel(NamedTuple):
    """The input's first label on one kind of arc, for later sentences in which no member labels such an arc."""

    name: str
    word: int  # where in the batch it first stands; 0 if in an earlier one


class _Ballots(NamedTuple):
    batches: tuple[Batch, ...]
    heads: NDArray[np.int32]  # [member, word]
    labels: NDArray[np.int32]  # the same
    label_names: list[str]
    spare_labels: dict[bool, _SpareLabel]  # by whether the arc is from the root


class _Counted(NamedTuple):
    text: bytes
    batch: Batch
    n_not_trees: int
    n_extra_roots: int
    n_unlabelled: int
    n_abstentions: NDArray[np.int64]  # of each member


def vote(
    *members: Source,
    weights: Sequence[float] | FilePath | None = None,
    encoding: str = "utf-8",
    columns: ColumnNames | None = None,
    skip_invalid: bool = False,
    threads: int | None = None,
    progress: Progress = WARNINGS,
    **rules: Any,
) -> Doc:
    """The first member with the winning HEAD and DEPREL. `weights` may name a file of learned ones."""
    if isinstance(weights, str | os.PathLike):
        rules["weights"] = VoteWeights.load(weights)
    elif weights is not None:
        rules["weights"] = VoteWeights.given(weights)
    options, chosen = ReadOptions(encoding, skip_invalid, columns=columns), Rules(**rules, keeps_columns=False)
    text = b"".join(count_votes(listed(members), chosen, options, threads, progress))
    return Doc(read_text(text, "the vote", ReadOptions(skip_invalid=True, is_own=True)))


def count_votes(
    members: Sequence[Source], rules: Rules, options: ReadOptions, threads: int | None, progress: Progress
) -> Iterator[bytes]:
    check_members(members)
    weights = rules.weights or VoteWeights.given([1] * len(members))
    if len(weights.members) != len(members):
        raise UsageError(f"{len(members)} files need {len(members)} weights, in order, not {len(weights.members)}")
    weights = weights.matched(members, progress)
    ballots = _read_ballots(read_aligned(members, options))
    results = ordered_map(lambda item: _count(item, rules, weights), ballots, threads=threads or usable_cpus())
    return _report(results, members, rules, progress)


def check_members(members: Sequence[Source]) -> None:
    if len(members) < 2:
        raise UsageError("a vote needs at least two files: different parsers' outputs for the same sentences")


def _read_ballots(aligned: Iterable[tuple[Batch, ...]]) -> Iterator[_Ballots]:
    """Spare labels are found here, in input order, so that neither threads nor the ends of batches change them."""
    spares: dict[bool, _SpareLabel] = {}
    for batches in aligned:
        heads, (labels, names) = np.stack([batch.heads() for batch in batches]), shared_labels(batches)
        spares = {is_root: _SpareLabel(spare.name, 0) for is_root, spare in spares.items()}
        for is_root in {False, True} - spares.keys():
            words, members = np.nonzero(((heads == 0 if is_root else heads > 0) & (labels >= 0)).T)
            if len(words):
                spares[is_root] = _SpareLabel(names[labels[members[0], words[0]]], int(words[0]))
        yield _Ballots(batches, heads, labels, names, spares)


def _count(ballots: _Ballots, rules: Rules, member_weights: VoteWeights) -> _Counted:
    batches, all_heads, all_labels, names, spares = ballots
    first, has_voted = batches[0], all_heads >= 0
    if not (is_parsed := np.logical_or.reduceat(has_voted.any(axis=0), first.starts[:-1])).all():
        cause = "no file has a HEAD in this sentence; a vote needs the parsers' outputs, not their input"
        raise first.error(cause, int(is_parsed.argmin()))
    weights = member_weights.of_words(batches)
    if rules.uses_head_prob:
        for row, batch in zip(weights, batches, strict=True):
            row *= _checked_probabilities(batch)
    heads, labels, n_not_trees, n_extra_roots = elect(
        first.starts,
        all_heads,
        all_labels,
        weights.round().astype(np.int32),
        _decoder(rules.method),
        is_projective=rules.method == "eisner",
        is_labelled=rules.votes == "labelled",
        single_root=rules.single_root,
    )
    for is_root, spare in spares.items():
        words = np.flatnonzero((labels < 0) & (heads == 0 if is_root else heads > 0))
        labels[words[words >= spare.word]] = len(names)
        names = [*names, spare.name]
    misc = {}
    if rules.confidence:
        misc["HeadProb"] = _share(has_voted & (all_heads == heads), weights)
        misc["LabelProb"] = _share((all_labels >= 0) & (all_labels == labels), weights)
    columns: dict[Field, Column] = {Field.HEAD: heads, Field.DEPREL: Strings(labels, names)}
    text = render(first, columns, keep_deps=rules.keep_deps, misc=misc)
    written = [*columns, *[Field.MISC] * bool(misc)]
    text = as_read(first, text, written) if rules.keeps_columns else as_conllu(first, text)
    return _Counted(text, first, n_not_trees, n_extra_roots, int((labels < 0).sum()), (~has_voted).sum(axis=1))


def _decoder(method: Method) -> Decoder | None:
    return {"chu-liu-edmonds": ChuLiuEdmonds(), "eisner": Eisner(LONG)}.get(method)


def _checked_probabilities(batch: Batch) -> NDArray[np.float64]:
    values = head_probabilities(batch)
    if not (is_sound := (values >= 0) & (values <= 1)).all():
        cause = "HeadProb is not a number from 0 to 1; correct it, or use --ignore-head-prob"
        raise error_at(batch, int(is_sound.argmin()), cause)
    return values


def _share(agrees: NDArray[np.bool_], weights: NDArray[np.float64]) -> NDArray[np.float32]:
    total = weights.sum(axis=0)
    return np.asarray((weights * agrees).sum(axis=0) / np.where(total > 0, total, 1), np.float32)


def _report(
    results: Iterable[_Counted], members: Sequence[Source], rules: Rules, progress: Progress
) -> Iterator[bytes]:
    """Passes the texts on, and tells `progress` what the user should know about them."""
    n_sentences = n_words = n_not_trees = n_extra_roots = n_unlabelled = 0
    n_abstentions = np.zeros(len(members), np.int64)
    progress.start("voting", None, "words")
    for result in results:
        for error in result.batch.problems:
            progress.warn(f"skipped {error}")
        n_sentences += result.batch.n_sentences
        n_words += result.batch.n_words
        n_not_trees += result.n_not_trees
        n_extra_roots += result.n_extra_roots
        n_unlabelled += result.n_unlabelled
        n_abstentions += result.n_abstentions
        yield result.text
        progress.advance(result.batch.n_words)
    for member, count in zip(members, n_abstentions.tolist(), strict=True):
        if count:
            progress.warn(f"{source_name(member)} has no HEAD, and so no vote, for {count:,} of {n_words:,} words")
    if n_unlabelled:
        progress.warn(f"DEPREL is _ for {n_unlabelled:,} of {n_words:,} words: the files offer no label for them")
    if rules.method == "word":
        tell = progress.warn if n_not_trees or n_extra_roots else progress.note
        roots = f", and {n_extra_roots:,} more have extra roots" if n_extra_roots else ""
        tell(f"{n_not_trees:,} of {n_sentences:,} results are not trees{roots}")
