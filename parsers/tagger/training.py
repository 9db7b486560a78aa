"""Trains the tagger, one pass after another, each on the gold choices of the earlier ones; then the lemmas."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.labeller import FEWEST_OUTPUTS
from arcwise._core.scoring.softmax import learn_words
from arcwise._core.scoring.weights import Scorer
from arcwise._core.scoring.words import Attribute, Words, stem_keys
from arcwise.errors import DataError, UsageError
from arcwise.features import Layout, Lexicon, Linear, scopes
from arcwise.features.compiler import compile_templates
from arcwise.features.settings import ChoiceSettings, Margin, TableSettings, spell_out_features
from arcwise.learning import Epoch, Job, Lessons
from arcwise.learning.epochs import Figures, run_epochs, single_trainer
from arcwise.learning.scores import annotation, tag_scores
from arcwise.learning.settings import WordDropout
from arcwise.learning.shortcuts import Original, with_shortcuts
from arcwise.pipeline import AFRESH, run
from arcwise.pipeline.filling import Tags
from arcwise.syntax.label_set import MOST_LABELS
from arcwise.syntax.linear_labeller import LabelModel
from arcwise.system import settings as common
from arcwise.tagger.agreement import PENALTY, penalty_rows
from arcwise.tagger.ambiguity import Ambiguity
from arcwise.tagger.dictionary import distinct_pairs
from arcwise.tagger.items import choose_items, group_items
from arcwise.tagger.lemma_models import ScoredLemmas, width_for
from arcwise.tagger.lemmatiser import Lemmatiser
from arcwise.tagger.passes import (
    CLASSES,
    N_SEQUENCES,
    PREVIOUS,
    RELATIVES,
    TAGGED_FIELDS,
    TAGS,
    Pass,
    distinct_rows,
    untagged,
)
from arcwise.tagger.relatives import collect_relatives
from arcwise.tagger.tagger import Tagger
from arcwise.treebank import Field, Strings, word_indices

MOST_JOINT_TAGS = 128  # up to this many pairs of UPOS and XPOS are chosen together
WORDS_AT_ONCE = 4096  # whose penalties on lemma rules are spelled out


class LemmaSettings(TableSettings, frozen=True):
    margin: Margin  # the steps that make one unit of log odds


class Settings(common.Settings, frozen=True):
    epochs: common.Count
    folds: common.Count
    word_dropout: WordDropout
    tags: ChoiceSettings
    morphology: ChoiceSettings
    lemmas: LemmaSettings


def complete(settings: Settings) -> Settings:
    return spell_out_features(settings, dict.fromkeys(("tags", "morphology", "lemmas"), scopes.TAG), (N_SEQUENCES,))


def train(settings: Settings, job: Job) -> Tagger:
    """With dev data, each pass keeps its best epoch. A prior gives the passes, and the weights to start from.

    A column that some sentences lack teaches nothing there: the tagger's own choice stands in for it.
    """
    if not isinstance(prior := job.prior, Tagger | None):
        raise UsageError("an interpolated tagger cannot learn more; fine-tune its members, and interpolate again")
    job, given = _annotated_part(job)
    job = replace(job, train=untagged(job.train))
    layout = _new_layout(settings, job, prior)
    tagger, words, columns = Tagger(layout, []), layout.extract(job.train), dict[Field, Strings]()
    rows = blank = Strings(np.zeros(words.n_words, np.int32), [""])
    sequences = [blank] * N_SEQUENCES
    for index, fields in enumerate([own.fields for own in prior.passes] if prior else _plan_passes(given, job)):
        old, part = prior.passes[index] if prior else None, settings.morphology if index else settings.tags
        gold = _read_values(given, fields, old.values if old else [])
        new, ranks = _new_pass(fields, rows, gold, part, layout, old, has_items=bool(old.items if old else index))
        ambiguity, sequences[CLASSES if index else TAGS] = Ambiguity.collect(
            words, gold, old.ambiguity if old else None
        )
        relatives = collect_relatives(words, layout, gold)
        new = replace(
            new, ambiguity=ambiguity, relatives=old.relatives.over(relatives) if old and old.relatives else relatives
        )
        sequences[RELATIVES] = new.relatives_of(words, layout)
        lessons = Lessons(layout, job, settings.word_dropout, sequences=list(sequences))
        tagger = _train_pass(tagger, new, rows.codes, ranks, given, part, settings.epochs, lessons, old)
        if gold.codes.min() < 0:
            *_, chosen = tagger.choose(tagger.extract(job.train), given)
            gold = Strings(np.where(gold.codes < 0, chosen.codes, gold.codes), gold.names)
        sequences[TAGS] = rows = rows if index else gold
        sequences[PREVIOUS] = gold
        columns |= new.columns(gold.codes)
    return _train_lemmas(
        tagger, columns, settings, Lessons(layout, job, settings.word_dropout, sequences=sequences), prior
    )


def _new_layout(settings: Settings, job: Job, prior: Tagger | None) -> Layout:
    """The passes share one table of words."""
    lexicon = Lexicon.collect(job.train)
    assert lexicon.vocabulary is not None
    lexicon = replace(lexicon, vocabulary=np.union1d(lexicon.vocabulary, stem_keys(job.train.batch)))
    layout = Layout(replace(prior.layout.lexicon.merged(lexicon) if prior else lexicon, n_guides=N_SEQUENCES))
    for part in (settings.tags, settings.morphology, settings.lemmas):
        compile_templates(part.features, scopes.TAG, layout)
    layout.column(Field.FORM, Attribute.STEM)
    return layout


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


def _plan_passes(given: Tags, job: Job) -> list[list[Field]]:
    present = [field for field in TAGGED_FIELDS[:-1] if given[field].codes.max() >= 0]
    tags = [field for field in present if field.name.endswith("POS")]
    if not tags:
        raise DataError("a tagger learns from UPOS or XPOS, and both are empty", file=", ".join(job.train.batch.files))
    pairs = [value.split("\t") for value in _read_values(given, tags, []).names]
    are_paired = any("_" not in pair for pair in pairs)  # not if one file has each column
    n_joint = len(tags) if are_paired and len(pairs) <= MOST_JOINT_TAGS else 1
    return [present[:n_joint], *([field] for field in present[n_joint:])]


def _new_pass(
    fields: list[Field],
    rows: Strings,
    gold: Strings,
    part: ChoiceSettings,
    layout: Layout,
    old: Pass | None,
    *,
    has_items: bool,
) -> tuple[Pass, NDArray[np.int32]]:
    """With each word's rank."""
    choices, ranks = _rank_values(rows, gold, old)
    names, values = [str(rank) for rank in range(choices.shape[1])], list(gold.names)
    items = choose_items(fields[0], rows.codes, gold, old.items if old else []) if has_items else []
    width = max(len(items or names), FEWEST_OUTPUTS)
    linear = Linear.untrained(part, scopes.TAG, layout, width, len(ranks), old.model.linear if old else None)
    allowed, groups = [True] * len(names), group_items(fields[0], values, choices, items)
    return Pass(
        fields, values, choices, LabelModel(names, allowed, allowed, linear, part.margin, groups), items=items
    ), ranks


def _rank_values(first: Strings, gold: Strings, old: Pass | None) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """A pass's choices, old ones and then by frequency, and the rank of each word's; -1 if it is too rare."""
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
    width = min(max(map(len, by_row)), MOST_LABELS)
    ranks = np.full(len(known), -1, np.int32)
    ranks[known] = np.where(pair_ranks < width, pair_ranks, -1)[pair_codes]
    return np.array([(row + (row[:1] or [0]) * width)[:width] for row in by_row], np.int32), ranks


def _train_pass(
    tagger: Tagger,
    new: Pass,
    rows: NDArray[np.int32],
    ranks: NDArray[np.int32],
    given: Tags,
    part: ChoiceSettings,
    n_epochs: int,
    lessons: Lessons,
    old: Pass | None,
) -> Tagger:
    limits = new.limits(rows, given) if ranks.min() < 0 else None

    def with_weights(linear: Linear) -> Tagger:
        return replace(tagger, passes=[*tagger.passes, replace(new, model=replace(new.model, linear=linear))])

    def learn(epoch: Epoch) -> None:
        new.model.kernel.label_trees(epoch.words, None, epoch.order, ranks, epoch.seed, limits=limits, groups=rows)

    def choose(scorers: Sequence[Scorer], words: Words, sentences: NDArray[np.int32]) -> None:
        new.model.labeller(scorers[0]).label_trees(words, None, sentences, groups=rows)

    linear = _best_weights(new.fields, new.model.linear, learn, with_weights, n_epochs, lessons)
    original = Original(
        linear, part, scopes.TAG, old.model.linear if old else None, replace(new.model, linear=linear).scorer
    )
    return with_weights(with_shortcuts([original], lessons, choose)[0])


def _train_lemmas(tagger: Tagger, columns: Tags, settings: Settings, lessons: Lessons, prior: Tagger | None) -> Tagger:
    batch, tags = lessons.job.train.batch, list(columns.values())
    old, old_linear = prior.lemmas.as_prior() if prior and prior.lemmas else (None, None)
    if not (lemmatiser := Lemmatiser.collect(batch, tags, old)) or lemmatiser is old:
        return replace(tagger, lemmas=prior.lemmas if prior else None)
    rules, conditions = lemmatiser.lesson(batch, tags[0])
    width, rate = width_for(lemmatiser), 1 / max(settings.lemmas.margin, 1)
    linear = Linear.untrained(settings.lemmas, scopes.TAG, tagger.layout, width, batch.n_words, old_linear)

    def learn(epoch: Epoch) -> None:
        order = word_indices(batch.starts, epoch.order)
        order = order[rules[order] >= 0]
        for start in range(0, len(order), WORDS_AT_ONCE):
            chosen = order[start : start + WORDS_AT_ONCE]
            penalties = np.full((len(chosen), width), PENALTY, np.int8)
            penalties[:, : lemmatiser.n_scored] = penalty_rows(conditions, chosen).clip(PENALTY)
            learn_words(linear.scorer, epoch.words, chosen, rules[chosen], penalties, rate, epoch.seed + start)

    def with_weights(weights: Linear) -> Tagger:
        return replace(tagger, lemmas=ScoredLemmas(lemmatiser, weights))

    return with_weights(_best_weights([Field.LEMMA], linear, learn, with_weights, settings.epochs, lessons))


def _best_weights(
    fields: list[Field],
    linear: Linear,
    learn: Callable[[Epoch], None],
    with_weights: Callable[[Linear], Tagger],
    n_epochs: int,
    lessons: Lessons,
) -> Linear:
    job = lessons.job

    def score(weights: Linear) -> tuple[float, Figures]:
        assert job.dev
        tags = run([with_weights(weights)], job.dev, AFRESH).tags
        figures = tag_scores(job.dev.batch, {field: tags[field] for field in fields})
        return sum(figures.values()), figures

    task, trainer = " and ".join(field.name for field in fields), single_trainer(lessons, linear, learn)
    return run_epochs(task, n_epochs, trainer, job, score if job.dev else None)[0]
