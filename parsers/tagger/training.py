"""Trains the tagger, one stage after another, each on the gold choices of the earlier ones."""

from collections.abc import Mapping, Sequence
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
from arcwise.learning.epochs import Epoch, Job, Learning, run_epochs, warn_of_overlap
from arcwise.learning.folds import join_folds, map_folds, split_folds
from arcwise.learning.settings import ClassifierSettings, Count, DataSettings
from arcwise.learning.weighting import read_weighted
from arcwise.progress import Progress
from arcwise.registry import Overrides
from arcwise.tagger.ambiguity import Ambiguity
from arcwise.tagger.dictionary import distinct_pairs
from arcwise.tagger.lemmas import find_rules, usual_rules
from arcwise.tagger.tagger import N_GUIDES, Limits, Stage, Tagger, as_guide
from arcwise.tags import find_untagged, with_columns
from arcwise.threads import usable_cpus
from arcwise.treebank import Batch, Field, ReadOptions, Strings, Trees, read_treebank, source_name
from arcwise.treebank.coverage import is_annotated, is_empty
from arcwise.treebank.reader import Sources, listed

MOST_JOINT_TAGS = 128  # up to this many pairs of UPOS and XPOS are chosen together
MOST_RULES = 64  # for the words of one tag that are not in the dictionary


class Settings(DataSettings, frozen=True):
    folds: Count
    tags: ClassifierSettings
    morphology: ClassifierSettings
    lemmas: ClassifierSettings


def resolve_tagger(config: str | Path | Mapping[str, object] | None = None, overrides: Overrides = ()) -> Settings:
    return complete(resolve("tag", Settings, config, overrides))


def complete(settings: Settings) -> Settings:
    """Spells out and checks every feature template."""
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


def read_job(
    train: Sources,
    dev: Sources | None,
    options: ReadOptions,
    seed: int,
    threads: int | None,
    progress: Progress,
    weights: Sequence[float] | None = None,
) -> Job:
    data, by_sentence = read_weighted(train, weights, lambda files: read_tagged(files, options, progress))
    dev_data = None if dev is None else read_tagged(dev, options, progress)
    if dev_data:
        if find_untagged(dev_data.batch).all():
            raise DataError("dev data needs tags in UPOS or XPOS to score by", file=", ".join(dev_data.batch.files))
        warn_of_overlap(data.batch, dev_data.batch, progress)
    return Job(data, dev_data, seed, threads or usable_cpus(), progress, weights=by_sentence)


def annotation(batch: Batch, field: Field) -> Strings:
    """A column, with -1 where it says nothing. `_` can be a word's FEATS or XPOS, but never its UPOS or LEMMA."""
    codes, names = batch.strings(field)
    is_known = is_annotated(batch, field) if field in (Field.FEATS, Field.XPOS) else ~is_empty(batch, field)
    return Strings(np.where(is_known, codes, -1), names)


def train(settings: Settings, job: Job, prior: Tagger | None = None) -> Tagger:
    """With dev data, each stage keeps its best epoch. A `prior` gives the stages, and the weights to start from.

    A column that some sentences lack teaches nothing there: the tagger's own choice stands in for it.
    """
    job, given = _annotated_part(job)
    batch = job.trees.batch
    plan = [stage.columns for stage in prior.stages] if prior else _plan_stages(given, batch)
    blanks = {field: np.full(batch.n_words, -1, np.int32) for field in given}
    bare = replace(job, trees=flat_trees(with_columns(batch, blanks)))
    lexicon = Lexicon.collect(bare.trees.batch, n_guides=N_GUIDES)
    first = previous = Strings(bare.trees.heads, [""])
    if prior:
        lexicon = prior.lexicon.merged(lexicon)
    words = lexicon.extract(bare.trees.batch, [as_guide(first)] * N_GUIDES)
    tags = _read_values(given, plan[0], prior.stages[0].values if prior else [])
    ambiguity, classes = Ambiguity.collect(words, tags, prior.ambiguity if prior else None)
    tagger = Tagger(lexicon, ambiguity, [], None, msgspec.to_builtins(settings))
    for index, columns in enumerate(plan):
        old = prior.stages[index] if prior else None
        is_lemma, old_values = columns == ["LEMMA"], old.values if old else []
        gold = _after(old_values, find_rules(batch)) if is_lemma else _read_values(given, columns, old_values)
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
        stage, has_gaps = Stage(columns, list(gold.names), choices, model), not is_lemma and gold.codes.min() < 0
        limits = stage.limits(first.codes, given) if has_gaps and len(columns) > 1 else None
        tagger = _train_stage(tagger, stage, ranks, limits, settings, guided)
        if has_gaps:
            *_, chosen = tagger.choose(batch, given)
            gold = Strings(np.where(gold.codes < 0, chosen.codes, gold.codes), gold.names)
        first, previous = first if index else gold, gold
    return tagger


def _annotated_part(job: Job) -> tuple[Job, dict[Field, Strings]]:
    """Leaves out the sentences that have nothing to teach, whose words must not come to look known."""
    batch = job.trees.batch
    given = {field: annotation(batch, field) for field in (Field.UPOS, Field.XPOS, Field.FEATS, Field.LEMMA)}
    teaches = np.logical_or.reduceat(np.any([codes >= 0 for codes, _ in given.values()], axis=0), batch.starts[:-1])
    if teaches.all() or not teaches.any():
        return job, given
    kept = np.repeat(teaches, np.diff(batch.starts))
    weights = None if job.weights is None else job.weights[teaches]
    job = replace(job, trees=job.trees.select(np.flatnonzero(teaches)), weights=weights)
    return job, {field: Strings(codes[kept], names) for field, (codes, names) in given.items()}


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


def _read_values(given: Mapping[Field, Strings], columns: list[str], old_values: list[str]) -> Strings:
    """Each word's value for a stage; -1 where a column lacks it, unless no whole value has the word's other tag."""
    parts = [given[Field[name]] for name in columns]
    rows, codes = np.unique(np.stack([part.codes for part in parts], axis=1), axis=0, return_inverse=True)
    cells = [[part.names[code] if code >= 0 else None for part, code in zip(parts, row, strict=True)] for row in rows]
    whole = [row for row in cells if None not in row] + [value.split("\t") for value in old_values]
    seen = {item for row in whole for item in enumerate(row)}
    values = [
        "\t".join(cell or "_" for cell in row)
        if None not in row or any(item[1] is not None and item not in seen for item in enumerate(row))
        else None
        for row in cells
    ]
    places = {value: code for code, value in enumerate(dict.fromkeys([*old_values, *filter(None, values)]))}
    return Strings(
        np.array([places[value] if value else -1 for value in values], np.int32)[codes.ravel()], list(places)
    )


def _plan_stages(given: Mapping[Field, Strings], batch: Batch) -> list[list[str]]:
    present = [field.name for field, (codes, _) in given.items() if codes.max() >= 0]
    tags = [name for name in present if name.endswith("POS")]
    if not tags:
        raise DataError("a tagger learns from UPOS or XPOS, and both are empty", file=", ".join(batch.files))
    pairs = [value.split("\t") for value in _read_values(given, tags, []).names]
    are_paired = any("_" not in pair for pair in pairs)  # not if one file has each column
    n_joint = len(tags) if are_paired and len(pairs) <= MOST_JOINT_TAGS else 1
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


def _train_stage(
    tagger: Tagger, stage: Stage, ranks: NDArray[np.int32], limits: Limits | None, settings: Settings, job: Job
) -> Tagger:
    def with_weights(linear: Linear) -> Tagger:
        return replace(tagger, stages=[*tagger.stages, replace(stage, model=replace(stage.model, linear=linear))])

    def learn(epoch: Epoch) -> None:
        stage.model.kernel.label_trees(epoch.words, job.trees.heads, epoch.order, ranks, epoch.seed, limits=limits)

    def score(linear: Linear) -> tuple[float, dict[str, float]]:
        assert job.dev
        tags = with_weights(linear).tag(job.dev.batch)
        figures = accuracies(job.dev.batch, {Field[name]: tags[Field[name]] for name in stage.columns})
        return sum(figures.values()), figures

    learner, task = stage.model.linear, " and ".join(stage.columns)
    learning = Learning(learn, learner.averaged, [learner], learner.restored)
    best, *_ = run_epochs(task, settings.epochs, settings, tagger.lexicon, job, learning, score if job.dev else None)
    return with_weights(best)


def accuracies(gold: Batch, tags: Mapping[Field, Strings]) -> dict[str, float]:
    """Of each column, where the gold data has it."""
    figures = {}
    for field, chosen in tags.items():
        codes, names = annotation(gold, field)
        if (known := codes >= 0).any():
            is_right = np.array(names, object)[codes[known]] == np.array(chosen.names, object)[chosen.codes[known]]
            figures[field.name] = 100 * float(is_right.mean())
    return figures
