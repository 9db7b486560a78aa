"""Trains the tagger, one pass after another, each on the gold choices of the earlier ones."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.labeller import FEWEST_OUTPUTS
from arcwise.errors import DataError, UsageError
from arcwise.features import Layout, Lexicon, Linear, scopes
from arcwise.features.compiler import compile_templates
from arcwise.features.settings import SequenceSettings, spell_out_features
from arcwise.learning import Epoch, Job, Lessons
from arcwise.learning.epochs import Figures, run_epochs, single_trainer
from arcwise.learning.scores import annotation, tag_scores
from arcwise.learning.settings import WordDropout
from arcwise.pipeline import AFRESH, run
from arcwise.pipeline.filling import Tags
from arcwise.syntax.label_set import MOST_LABELS
from arcwise.syntax.linear_labeller import LabelModel
from arcwise.system import settings as common
from arcwise.tagger.ambiguity import Ambiguity
from arcwise.tagger.dictionary import distinct_pairs
from arcwise.tagger.lemmas import find_rules, usual_rules
from arcwise.tagger.passes import TAGGED_FIELDS, Limits, Pass, distinct_rows, untagged
from arcwise.tagger.tagger import N_SEQUENCES, Tagger
from arcwise.treebank import Batch, Field, Strings

MOST_JOINT_TAGS = 128  # up to this many pairs of UPOS and XPOS are chosen together
MOST_RULES = 64  # for the words of one tag that are not in the dictionary


class Settings(common.Settings, frozen=True):
    epochs: common.Count
    folds: common.Count
    word_dropout: WordDropout
    tags: SequenceSettings
    morphology: SequenceSettings
    lemmas: SequenceSettings


def complete(settings: Settings) -> Settings:
    return spell_out_features(settings, dict.fromkeys(("tags", "morphology", "lemmas"), scopes.TAG), (N_SEQUENCES,))


def train(settings: Settings, job: Job) -> Tagger:
    """With dev data, each pass keeps its best epoch. A prior gives the passes, and the weights to start from.

    A column that some sentences lack teaches nothing there: the tagger's own choice stands in for it.
    """
    if not isinstance(prior := job.prior, Tagger | None):
        raise UsageError("an interpolated tagger cannot learn more; fine-tune its members, and interpolate again")
    job, given = _annotated_part(job)
    batch = job.train.batch
    job = replace(job, train=untagged(job.train))
    plan = [own.fields for own in prior.passes] if prior else _plan_passes(given, batch)
    parts = [settings.lemmas if own == [Field.LEMMA] else settings.morphology for own in plan[1:]]
    lexicon = replace(Lexicon.collect(job.train), n_guides=N_SEQUENCES)
    layout = Layout(prior.layout.lexicon.merged(lexicon) if prior else lexicon)
    for part in (parts := [settings.tags, *parts]):
        compile_templates(part.features, scopes.TAG, layout)  # the passes share one table of words
    tags = _read_values(given, plan[0], prior.passes[0].values if prior else [])
    ambiguity, classes = Ambiguity.collect(layout.extract(job.train), tags, prior.ambiguity if prior else None)
    tagger = Tagger(layout, ambiguity, [], None)
    first = previous = Strings(np.zeros(batch.n_words, np.int32), [""])
    for index, (fields, part) in enumerate(zip(plan, parts, strict=True)):
        old = prior.passes[index] if prior else None
        is_lemma, old_values = fields == [Field.LEMMA], old.values if old else []
        gold = _after(old_values, find_rules(batch)) if is_lemma else _read_values(given, fields, old_values)
        if is_lemma:
            dictionary = usual_rules(job.train.strings(Field.FORM), first, gold.codes)
            tagger = replace(tagger, dictionary=dictionary.over(prior.dictionary if prior else None))
        choices, ranks = _rank_values(first, gold, MOST_RULES if is_lemma else MOST_LABELS, old)
        names = [str(rank) for rank in range(choices.shape[1])]
        width = max(len(names), FEWEST_OUTPUTS)
        linear = Linear.untrained(part, scopes.TAG, layout, width, batch.n_words, old.model.linear if old else None)
        model = LabelModel(names, [True] * len(names), [True] * len(names), linear, part.margin)
        new, has_gaps = Pass(fields, list(gold.names), choices, model), not is_lemma and gold.codes.min() < 0
        lessons = Lessons(layout, job, settings.word_dropout, sequences=[first if index else classes, previous])
        tagger = _train_pass(
            tagger, new, ranks, new.limits(first.codes, given) if has_gaps else None, settings, lessons
        )
        if has_gaps:
            *_, chosen = tagger.choose(tagger.extract(job.train), given)
            gold = Strings(np.where(gold.codes < 0, chosen.codes, gold.codes), gold.names)
        first, previous = first if index else gold, gold
    return tagger


def _annotated_part(job: Job) -> tuple[Job, Tags]:
    """Leaves out the sentences that have nothing to teach, whose words must not come to look known."""
    batch = job.train.batch
    given = {field: annotation(batch, field) for field in TAGGED_FIELDS}
    teaches = np.logical_or.reduceat(np.any([codes >= 0 for codes, _ in given.values()], axis=0), batch.starts[:-1])
    if teaches.all() or not teaches.any():
        return job, given
    kept = np.repeat(teaches, np.diff(batch.starts))
    given = {field: Strings(codes[kept], names) for field, (codes, names) in given.items()}
    return job.select(np.flatnonzero(teaches)), given


def _after(old_names: list[str], values: Strings) -> Strings:
    """The same values, coded so that the old names keep their places."""
    codes = {name: code for code, name in enumerate(dict.fromkeys([*old_names, *values.names]))}
    return Strings(np.array([*map(codes.get, values.names), -1], np.int32)[values.codes], list(codes))


def _read_values(given: Tags, fields: list[Field], old_values: list[str]) -> Strings:
    """Each word's value for a pass; -1 where a column lacks it, unless no whole value has the word's other tag."""
    parts = [given[field] for field in fields]
    rows, codes = distinct_rows([part.codes for part in parts])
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
    return Strings(np.array([places[value] if value else -1 for value in values], np.int32)[codes], list(places))


def _plan_passes(given: Tags, batch: Batch) -> list[list[Field]]:
    present = [field for field, (codes, _) in given.items() if codes.max() >= 0]
    tags = [field for field in present if field.name.endswith("POS")]
    if not tags:
        raise DataError("a tagger learns from UPOS or XPOS, and both are empty", file=", ".join(batch.files))
    pairs = [value.split("\t") for value in _read_values(given, tags, []).names]
    are_paired = any("_" not in pair for pair in pairs)  # not if one file has each column
    n_joint = len(tags) if are_paired and len(pairs) <= MOST_JOINT_TAGS else 1
    return [present[:n_joint], *([field] for field in present[n_joint:])]


def _rank_values(
    first: Strings, gold: Strings, most: int, old: Pass | None
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """A pass's choices, old ones and then by frequency, and the rank of each word's; -1 if it is beyond `most`."""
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


def _train_pass(
    tagger: Tagger, new: Pass, ranks: NDArray[np.int32], limits: Limits | None, settings: Settings, lessons: Lessons
) -> Tagger:
    job = lessons.job

    def with_weights(linear: Linear) -> Tagger:
        return replace(tagger, passes=[*tagger.passes, replace(new, model=replace(new.model, linear=linear))])

    def learn(epoch: Epoch) -> None:
        new.model.kernel.label_trees(epoch.words, None, epoch.order, ranks, epoch.seed, limits=limits)

    def score(linear: Linear) -> tuple[float, Figures]:
        assert job.dev
        tags = run([with_weights(linear)], job.dev, AFRESH).tags
        figures = tag_scores(job.dev.batch, {field: tags[field] for field in new.fields})
        return sum(figures.values()), figures

    task, trainer = " and ".join(field.name for field in new.fields), single_trainer(lessons, new.model.linear, learn)
    return with_weights(run_epochs(task, settings.epochs, trainer, job, score if job.dev else None)[0])
