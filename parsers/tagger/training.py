"""Trains the tagger, one pass after another, each on the gold choices of the earlier ones; then the lemmas."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.softmax import learn_words
from arcwise._core.scoring.weights import Scorer
from arcwise._core.scoring.words import Attribute, Words
from arcwise.errors import UsageError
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
from arcwise.system import settings as common
from arcwise.tagger.agreement import PENALTY, penalty_rows
from arcwise.tagger.ambiguity import Ambiguity
from arcwise.tagger.lemma_models import ScoredLemmas, width_for
from arcwise.tagger.lemmatiser import Lemmatiser
from arcwise.tagger.passes import CLASSES, N_SEQUENCES, PREVIOUS, RELATIVES, TAGGED_FIELDS, TAGS, Pass, untagged
from arcwise.tagger.planning import new_pass, plan_passes, read_values
from arcwise.tagger.relatives import collect_relatives, keys_of, with_stems
from arcwise.tagger.tagger import Tagger
from arcwise.treebank import Field, Strings, word_indices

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
    for index, fields in enumerate([own.fields for own in prior.passes] if prior else plan_passes(given, job)):
        old, part = prior.passes[index] if prior else None, settings.morphology if index else settings.tags
        gold = read_values(given, fields, old.values if old else [])
        new, ranks = new_pass(fields, rows, gold, part, layout, old, has_items=bool(old.items if old else index))
        ambiguity, sequences[CLASSES if index else TAGS] = Ambiguity.collect(
            words, gold, old.ambiguity if old else None
        )
        relatives = collect_relatives(job.train.batch, keys_of(words, layout.column(Field.FORM, Attribute.STEM)), gold)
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
    lexicon = with_stems(Lexicon.collect(job.train), job.train.batch)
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

    def finish(linear: Linear) -> Linear:
        prior, scorer = old.model.linear if old else None, replace(new.model, linear=linear).scorer
        return with_shortcuts([Original(linear, part, scopes.TAG, prior, scorer)], lessons, choose)[0]

    return with_weights(_best_weights(new.fields, new.model.linear, learn, with_weights, n_epochs, lessons, finish))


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
    finish: Callable[[Linear], Linear] | None = None,
) -> Linear:
    job = lessons.job

    def score(weights: Linear) -> tuple[float, Figures]:
        assert job.dev
        tags = run([with_weights(weights)], job.dev, AFRESH).tags
        figures = tag_scores(job.dev.batch, {field: tags[field] for field in fields})
        return sum(figures.values()), figures

    task, trainer = " and ".join(field.name for field in fields), single_trainer(lessons, linear, learn)
    return run_epochs(task, n_epochs, trainer, job, score if job.dev else None, finish)[0]
