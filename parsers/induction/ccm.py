"""The Constituent-Context Model (Klein and Manning 2002), learned by EM.

Every span of a sentence, even an empty one, generates its tags (its yield) and the two tags around it (its context),
either as a constituent or as a distituent. All binary bracketings are equally likely beforehand.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from typing import Annotated, NamedTuple, Self

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from arcwise.evaluation.brackets import COMMENT
from arcwise.induction.binary_trees import Table, best_splits, expect_spans, random_split_chances
from arcwise.induction.sequences import Sequences, TagColumn, TagSet, em_figures, punctuation_of, training_sequences
from arcwise.progress import SILENT, Progress
from arcwise.system.config import Overrides, resolve
from arcwise.system.files import FilePath
from arcwise.system.settings import Count, Positive, Settings
from arcwise.treebank import (
    DEFAULT_OPTIONS,
    NO_HEAD,
    Batch,
    Field,
    ReadOptions,
    Sources,
    as_conllu,
    listed,
    open_treebank,
    render,
)
from arcwise.treebank.words import read_words

PIECE_WORDS = 40  # a longer sentence is bracketed in pieces, since the chart takes cubic time
CONSTITUENT, DISTITUENT = range(2)
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

type Keys = NDArray[np.uint64]


class CcmSettings(Settings, frozen=True):
    tags: TagColumn
    max_length: Annotated[int, Meta(ge=2, le=PIECE_WORDS)]
    iterations: Count
    constituent_smoothing: Positive
    distituent_smoothing: Positive


def resolve_settings(config: str | Path | None = None, overrides: Overrides = ()) -> CcmSettings:
    return resolve("ccm", CcmSettings, config, overrides)


class Group(NamedTuple):
    """The sequences of one length. Their spans are in the order of `binary_trees`."""

    length: int
    members: NDArray[np.intp]
    keys: Keys  # [yield or context, span, member]


def group_spans(sequences: Sequences) -> Iterator[Group]:
    lengths = np.diff(sequences.starts)
    for n in np.unique(lengths).tolist():
        members = np.flatnonzero(lengths == n)
        tags = sequences.tags[np.arange(n)[:, None] + sequences.starts[members]].astype(np.uint64) + np.uint64(1)
        padded = np.pad(tags, ((1, 1), (0, 0)))
        yields = [np.zeros_like(padded[1:])]
        for width in range(1, n + 1):
            mixed = (yields[-1][:-1] ^ tags[width - 1 :]) * MULTIPLIER
            yields.append(mixed ^ mixed >> np.uint64(32))
        contexts = [padded[: n + 1 - width] << np.uint64(32) | padded[width + 1 :] for width in range(n + 1)]
        yield Group(n, members, np.stack([np.concatenate(yields), np.concatenate(contexts)]))


@dataclass(frozen=True, eq=False)
class Distributions:
    """Over yields, or over contexts."""

    keys: Keys  # sorted
    logs: Table  # [CONSTITUENT or DISTITUENT, key], and a last column for any unseen key

    @classmethod
    def estimate(cls, keys: Keys, counts: Table, smoothing: Table) -> Self:
        counts = np.pad(counts, ((0, 0), (0, 1))) + smoothing[:, None]
        return cls(keys, np.log(counts / counts.sum(axis=1, keepdims=True)))

    def find(self, keys: Keys) -> NDArray[np.intp]:
        nearest = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[nearest] == keys, nearest, len(self.keys))

    @property
    def log_odds(self) -> Table:
        odds: Table = self.logs[CONSTITUENT] - self.logs[DISTITUENT]
        return odds


def em_steps(sequences: Sequences, settings: CcmSettings) -> Iterator[tuple[float, list[Distributions]]]:
    """Each iteration's distributions of yields and contexts, and their objective.

    That is the log-likelihood plus the smoothing's log prior, both up to a constant.
    """
    groups = list(group_spans(sequences))
    all_keys = np.concatenate([group.keys.reshape(2, -1) for group in groups], axis=1)
    kinds = [np.unique(keys, return_inverse=True, return_counts=True) for keys in all_keys]
    ends = np.cumsum([group.keys[0].size for group in groups])[:-1]
    smoothing = np.array([settings.constituent_smoothing, settings.distituent_smoothing])
    chances = [random_split_chances(group.length).repeat(len(group.members)) for group in groups]
    while True:
        model, objective, scores = [], 0.0, np.zeros(all_keys.shape[1])
        for keys, codes, totals in kinds:
            n_constituents = np.bincount(codes, np.concatenate(chances))
            counts = np.stack([n_constituents, (totals - n_constituents).clip(0)])
            found = Distributions.estimate(keys, counts, smoothing)
            objective += (totals * found.logs[DISTITUENT, :-1]).sum() + (smoothing * found.logs.sum(axis=1)).sum()
            scores += found.log_odds[codes]
            model.append(found)
        chances = []
        for group, part in zip(groups, np.split(scores, ends), strict=True):
            log_totals, expected = expect_spans(part.reshape(group.keys[0].shape), group.length)
            objective += log_totals.sum()
            chances.append(expected.ravel())
        yield float(objective), model


def bracket(batch: Batch, tag_set: TagSet, model: list[Distributions]) -> list[str]:
    """Each sentence's best bracketing, over the IDs of its words that are not punctuation."""
    pieces = tag_set.encode(tag_set.extract(batch), punctuation_of(batch)).in_pieces(PIECE_WORDS)
    sentences = batch.starts.searchsorted(pieces.words, "right") - 1
    ids = (pieces.words - batch.starts[sentences] + 1).astype(str).tolist()
    leaves = [ids[start:stop] for start, stop in pairwise(pieces.starts.tolist())]
    texts = [""] * len(leaves)
    for n, members, keys in group_spans(pieces):
        scores = np.sum([found.log_odds[found.find(own)] for found, own in zip(model, keys, strict=True)], axis=0)
        splits = best_splits(scores, n)
        for column, piece in enumerate(members.tolist()):
            texts[piece] = _spell(leaves[piece], splits, column, 0, n)
    results = [""] * batch.n_sentences
    for sentence, text in zip(sentences[pieces.starts[:-1]].tolist()[::-1], texts[::-1], strict=True):
        results[sentence] = f"({text} {results[sentence]})" if results[sentence] else text
    return [text if text.startswith("(") else f"({text})" for text in results]


def _spell(leaves: list[str], splits: dict[int, NDArray[np.intp]], column: int, start: int, width: int) -> str:
    if width == 1:
        return leaves[start]
    left = int(splits[width][start, column])
    return (
        f"({_spell(leaves, splits, column, start, left)} {_spell(leaves, splits, column, start + left, width - left)})"
    )


def induce_brackets(
    train: Sources,
    output: FilePath | None = None,
    *,
    inputs: Sources | None = None,
    config: str | Path | None = None,
    settings: Overrides = (),
    options: ReadOptions = DEFAULT_OPTIONS,
    progress: Progress = SILENT,
) -> None:
    """Learns from the tags of `train`, and writes it, or else `inputs`, with brackets in place of its trees."""
    chosen = resolve_settings(config, settings)
    train, inputs = listed(train), None if inputs is None else listed(inputs)
    with open_treebank(output, [*train, *(inputs or ()), *filter(None, [config])], options.encoding) as stream:
        batch = read_words(train, options, progress, needs_tags=True)
        target = batch if inputs is None else read_words(inputs, options, progress, needs_tags=True)
        tag_set = TagSet.collect(batch, chosen.tags)
        if (is_foreign := tag_set.extract(target).untagged).any():
            cause = "most of this sentence's tags are not in the training data; use the same tag set in both"
            raise target.error(cause, int(is_foreign.argmax()))
        sequences = training_sequences(batch, tag_set, chosen.max_length, progress)
        progress.start("ccm", chosen.iterations, "iterations")
        for number, (objective, model) in enumerate(islice(em_steps(sequences, chosen), chosen.iterations), 1):  # noqa: B007
            progress.epoch("ccm", number, em_figures(number, chosen.iterations, objective, sequences))
            progress.advance(1)
        blank = np.full(target.n_words, NO_HEAD, np.int32)
        comments = [f"{COMMENT}{text}\n" for text in bracket(target, tag_set, model)]
        stream.write(as_conllu(target, render(target, {Field.HEAD: blank, Field.DEPREL: blank}, comments=comments)))
