"""Trains the tagger, one stage after another, each on the gold choices of the earlier ones."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from arcwise._core.labeller import FEWEST_OUTPUTS
from arcwise.config import resolve
from arcwise.errors import DataError
from arcwise.features import scopes
from arcwise.features.compiler import compile_templates
from arcwise.features.lexicon import Lexicon
from arcwise.features.linear import Linear
from arcwise.features.templates import include_sets
from arcwise.label_set import MOST_LABELS
from arcwise.labels import LabelModel
from arcwise.learning.epochs import Epoch, Job, Learning, run_epochs
from arcwise.learning.folds import join_folds, map_folds, split_folds
from arcwise.learning.settings import ClassifierSettings, Count, DataSettings
from arcwise.progress import Progress
from arcwise.registry import Overrides
from arcwise.tagger.ambiguity import Ambiguity
from arcwise.tagger.dictionary import distinct_pairs
from arcwise.tagger.lemmas import find_rules, usual_rules
from arcwise.tagger.tagger import N_GUIDES, Stage, Tagger, as_guide
from arcwise.tags import is_empty, with_columns
from arcwise.treebank import Batch, Field, ReadOptions, Strings, Trees, read_treebank, source_name
from arcwise.treebank.reader import Sources, listed

MOST_JOINT_TAGS = 128  # up to this many pairs of UPOS and XPOS are chosen together
MOST_RULES = 64  # for the words of one tag that are not in the dictionary


class Settings(DataSettings, frozen=True):
    folds: Count
    tags: ClassifierSettings
    morphology: ClassifierSettings
    lemmas: ClassifierSettings


def resolve_tagger(config: str | Path | Mapping[str, object] | None = None, overrides: Overrides = ()) -> Settings:
    """The complete, checked settings, with every feature template spelled out."""
    settings = resolve("tag", Settings, config, overrides)
    parts = {name: getattr(settings, name) for name in ("tags", "morphology", "lemmas")}
    parts = {name: msgspec.structs.replace(part, features=include_sets(part.features)) for name, part in parts.items()}
    for part in parts.values():
        compile_templates(part.features, scopes.TAG, Lexicon.blank(N_GUIDES))
    return msgspec.structs.replace(settings, **parts)


def flat_trees(batch: Batch) -> Trees:
    """Stands in for the trees of data that is only tagged."""
    zeros = np.zeros(batch.n_words, np.int32)
    return Trees(batch, zeros, zeros, [""])


def read_tagged(sources: Sources, options: ReadOptions, progress: Progress) -> Trees:
    batch = read_treebank(sources, options)
    for error in batch.problems:
        progress.warn(f"skipped {error}")
    if not batch.n_words:
        raise DataError("there are no sentences to learn from", file=", ".join(map(source_name, listed(sources))))
    return flat_trees(batch.select(np.arange(batch.n_sentences)))


def train(settings: Settings, job: Job, prior: Tagger | None = None) -> Tagger:
    """With dev data, each stage keeps its best epoch. A `prior` gives the stages, and the weights to start from."""
    batch = job.trees.batch
    plan = [stage.columns for stage in prior.stages] if prior else _plan_stages(batch)
    blanks = {Field[name]: np.full(batch.n_words, -1, np.int32) for name in ("LEMMA", "UPOS", "XPOS", "FEATS")}
    bare = replace(job, trees=flat_trees(with_columns(batch, blanks)))
    lexicon = Lexicon.collect(bare.trees.batch, n_guides=N_GUIDES)
    first = previous = Strings(bare.trees.heads, [""])
    if prior:
        lexicon = prior.lexicon.merged(lexicon)
        batch = _fill_absent_columns(batch, prior)
    words = lexicon.extract(bare.trees.batch, [as_guide(first)] * N_GUIDES)
    ambiguity, classes = Ambiguity.collect(words, read_values(batch, plan[0]), prior.ambiguity if prior else None)
    tagger = Tagger(lexicon, ambiguity, [], None, msgspec.to_builtins(settings))
    for index, columns in enumerate(plan):
        old = prior.stages[index] if prior else None
        gold = _after(old.values if old else [], read_values(batch, columns))
        is_lemma = columns == ["LEMMA"]
        if is_lemma:
            dictionary = usual_rules(Strings(*batch.strings(Field.FORM)), first, gold.codes)
            tagger = replace(tagger, dictionary=dictionary.over(prior.dictionary if prior else None))
        choices, ranks = _rank_values(first, gold, MOST_RULES if is_lemma else MOST_LABELS, old)
        part = settings.lemmas if is_lemma else settings.morphology if index else settings.tags
        names = [str(rank) for rank in range(choices.shape[1])]
        width = max(len(names), FEWEST_OUTPUTS)
        linear = Linear.untrained(part, scopes.TAG, lexicon, width, batch.n_words, old.model.linear if old else None)
        model = LabelModel(names, [True] * len(names), [True] * len(names), linear, part.margin)
        guided = replace(bare, guides=[as_guide(first if index else classes), as_guide(previous)])
        tagger = _train_stage(tagger, Stage(columns, list(gold.names), choices, model), ranks, settings, guided)
        first, previous = first if index else gold, gold
    return tagger


def _fill_absent_columns(batch: Batch, prior: Tagger) -> Batch:
    """New data that lacks a column must not teach the tagger to leave it empty, so it gets the tagger's own guesses."""
    guesses = prior.tag(batch)
    return with_columns(batch, {field: guesses[field] for field in guesses if is_empty(batch, field).all()})


def _after(old_names: list[str], values: Strings) -> Strings:
    """The same values, coded so that the old names keep their places."""
    codes = {name: code for code, name in enumerate(dict.fromkeys([*old_names, *values.names]))}
    return Strings(np.array([*map(codes.get, values.names), -1], np.int32)[values.codes], list(codes))


def train_for_parser(settings: Settings, job: Job, prior: Tagger | None = None) -> tuple[Tagger, Job]:
    """A tagger, and the job with the tags that it would give to text that it has not seen."""
    batch = job.trees.batch
    tagger = train(settings, job, prior)
    folds = split_folds(batch, settings.folds)
    tagged = map_folds(
        replace(job, checkpoint=None),
        folds,
        lambda rest, held_out: train(settings, rest, prior).tag(held_out),
        "folds of the tagger",
    )
    columns = {
        field: Strings(*join_folds(batch, folds, *zip(*(fold[field] for fold in tagged), strict=True)))
        for field in tagged[0]
        if all(field in fold for fold in tagged)
    }
    dev = job.dev and replace(job.dev, batch=with_columns(job.dev.batch, tagger.tag(job.dev.batch)))
    return tagger, replace(job, trees=replace(job.trees, batch=with_columns(batch, columns)), dev=dev)


def read_values(batch: Batch, columns: list[str]) -> Strings:
    """Each word's value for a stage; -1 where it is not annotated."""
    if columns == ["LEMMA"]:
        return find_rules(batch)
    codes, names = batch.strings(Field[columns[0]])
    for column in columns[1:]:
        other_codes, others = batch.strings(Field[column])
        own, other, codes = distinct_pairs(codes, other_codes)
        names = [f"{names[i]}\t{others[j]}" for i, j in zip(own, other, strict=True)]
    return Strings(codes, names)


def _plan_stages(batch: Batch) -> list[list[str]]:
    present = [name for name in ("UPOS", "XPOS", "FEATS", "LEMMA") if batch.strings(Field[name])[1] != ["_"]]
    tags = [name for name in present if name.endswith("POS")]
    if not tags:
        raise DataError("a tagger learns from UPOS or XPOS, and both are empty", file=", ".join(batch.files))
    n_joint = len(tags) if len(read_values(batch, tags).names) <= MOST_JOINT_TAGS else 1
    return [present[:n_joint], *([name] for name in present[n_joint:])]


def _rank_values(
    first: Strings, gold: Strings, most: int, old: Stage | None
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """A stage's choices, old ones and then by frequency, and the rank of each word's; -1 if it is beyond `most`."""
    known = gold.codes >= 0
    rows, values, pair_codes = distinct_pairs(first.codes[known], gold.codes[known])
    by_row: list[list[int]] = [[] for _ in first.names]
    for row, old_choices in enumerate(old.choices.tolist() if old else []):
        by_row[row] = list(dict.fromkeys(old_choices))
    pair_ranks = np.zeros(len(rows), np.int32)
    for pair in np.argsort(-np.bincount(pair_codes), kind="stable").tolist():
        if values[pair] not in by_row[rows[pair]]:
            by_row[rows[pair]].append(values[pair])
        pair_ranks[pair] = by_row[rows[pair]].index(values[pair])
    width = min(max(map(len, by_row)), most)
    ranks = np.full(len(known), -1, np.int32)
    ranks[known] = np.where(pair_ranks < width, pair_ranks, -1)[pair_codes]
    return np.array([(row + (row[:1] or [0]) * width)[:width] for row in by_row], np.int32), ranks


def _train_stage(tagger: Tagger, stage: Stage, ranks: NDArray[np.int32], settings: Settings, job: Job) -> Tagger:
    def with_weights(linear: Linear) -> Tagger:
        return replace(tagger, stages=[*tagger.stages, replace(stage, model=replace(stage.model, linear=linear))])

    def learn(epoch: Epoch) -> None:
        stage.model.kernel.label_trees(epoch.words, job.trees.heads, epoch.order, ranks, epoch.seed)

    def score(linear: Linear) -> tuple[float, dict[str, float]]:
        assert job.dev
        tags = with_weights(linear).tag(job.dev.batch)
        figures = {name: accuracy(job.dev.batch, Field[name], tags[Field[name]]) for name in stage.columns}
        return sum(figures.values()), figures

    learner, task = stage.model.linear, " and ".join(stage.columns)
    learning = Learning(learn, learner.averaged, [learner], learner.restored)
    best, *_ = run_epochs(task, settings.epochs, settings, tagger.lexicon, job, learning, score if job.dev else None)
    return with_weights(best)


def accuracy(gold: Batch, field: Field, chosen: Strings) -> float:
    codes, names = gold.strings(field)
    return 100 * float((np.array(names, object)[codes] == np.array(chosen.names, object)[chosen.codes]).mean())
