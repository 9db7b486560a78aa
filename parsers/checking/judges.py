"""What models that have not seen a sentence make of its heads, labels and tags.

Each of the three is judged with the other two in view, which makes for far fewer false alarms than parsing does.
A plain parser is asked too, for the errors in which a head and its label fit each other.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcwise.features import scopes
from arcwise.learning import Job, Lessons
from arcwise.learning.folds import Fold, split_folds, without_fold
from arcwise.mst import training
from arcwise.mst.settings import Settings
from arcwise.pipeline import Doc
from arcwise.syntax.linear_labeller import LabelModel
from arcwise.system.threads import Threads
from arcwise.training.recipes import Recipe
from arcwise.treebank import Field, Parse, Strings, word_indices

QUICK = {"calibrate": False, "column_dropout": 0, "unique_labels": [], "labels.shortcut": [], "pruner.epochs": 2}
PARSER = QUICK | {"epochs": 3, "order": 1, "largest_step": 0.02, "labels.features": ["labels-fast"]}
ATTACHER = QUICK | {"epochs": 4, "largest_step": 0.01, "labels.features": ["d.upos"]}  # it has no labels to choose
N_FOLDS = 4
STRETCHES = 25  # of each fold: short ones, so that a judge knows a document's words
LABELLER_EPOCHS = 4
MOST_TAGS = 256  # more would take long, and most would be too rare to judge

type Codes = NDArray[np.int32]


class Verdict(NamedTuple):
    """One value for each word."""

    odds: NDArray[np.float32]  # of the treebank's own choice, as a logarithm
    choices: Codes  # the judge's
    labels: Codes  # that go with a parser's heads


class Opinion(NamedTuple):
    parse: Verdict  # of heads
    heads: Verdict
    labels: Verdict
    tags: Verdict


def tag_field(doc: Doc) -> Field:
    return Field.XPOS if doc.batch.strings(Field.UPOS)[1] == ["_"] else Field.UPOS


def opinions(job: Job) -> Opinion:
    batch, stretches = job.train.batch, split_folds(job.train.batch, N_FOLDS * STRETCHES)
    folds = [np.concatenate(stretches[first::N_FOLDS]) for first in range(N_FOLDS)]
    tasks = [(number, fold) for number in range(len(JUDGES)) for fold in folds]
    results = (job.cluster or Threads(job.threads)).map(partial(_judge, Job(job.train, seed=job.seed)), tasks)
    job.progress.start("judging", len(tasks), "folds")
    opinion = Opinion(
        *(Verdict(np.zeros(batch.n_words, np.float32), *np.zeros((2, batch.n_words), np.int32)) for _ in JUDGES)
    )
    for (number, fold), verdict in zip(tasks, results, strict=True):
        for whole, part in zip(opinion[number], verdict, strict=True):
            whole[word_indices(batch.starts, fold)] = part
        job.progress.advance(1)
    return opinion


def _judge(job: Job, task: tuple[int, Fold]) -> Verdict:
    return JUDGES[task[0]](job, task[1])


def _settings(changes: Mapping[str, Any]) -> Settings:
    settings: Settings = Recipe.of("mst", None, changes).last.settings
    return settings


def _parse(job: Job, fold: Fold, changes: Mapping[str, Any] = PARSER) -> Verdict:
    parser, doc = training.train(_settings(changes), without_fold(job, fold)), job.train.select(fold)
    parse = parser.parse(words := parser.extract(doc))
    return Verdict(
        parser.run(words).judge(doc.trees.heads, parser.head_calibration.temperature), parse.heads, parse.labels
    )


def _judge_heads(job: Job, fold: Fold) -> Verdict:
    """The labels stand where the parser looks most, in place of the coarse tags."""
    trees, tags = job.trees, Strings(*job.train.batch.strings(tag_field(job.train)))
    shown = {Field.UPOS: Strings(trees.labels, trees.label_names), Field.XPOS: tags}
    unlabelled = Parse(trees.heads, np.zeros_like(trees.labels), ["dep"])
    verdict = _parse(replace(job, train=Doc(trees.batch, shown, unlabelled)), fold, ATTACHER)
    return verdict._replace(labels=trees.labels[word_indices(trees.batch.starts, fold)])


def _judge_labels(job: Job, fold: Fold) -> Verdict:
    rest, doc, settings = without_fold(job, fold), job.train.select(fold), _settings({"column_dropout": 0})
    layout, trees = rest.new_layout(), rest.trees
    model = LabelModel.untrained(settings.labels, scopes.TREE_LABEL, layout, trees)
    for epoch in map(Lessons.of(layout, rest, settings).draw, range(1, LABELLER_EPOCHS + 1)):
        model.kernel.label_trees(epoch.words, trees.heads, epoch.order, gold=trees.labels, seed=epoch.seed)
    words, odds = layout.extract(doc), np.zeros(doc.batch.n_words, np.float32)
    label = partial(model.averaged().kernel.label_trees, words, doc.trees.heads, words.longest_first())
    only_own = doc.trees.labels, np.eye(len(model.names), dtype=bool)
    label(odds=odds, temperature=settings.labels.margin / 3, limits=only_own)
    return Verdict(odds, choices := label(), choices)


def _judge_tags(job: Job, fold: Fold) -> Verdict:
    """Tags and labels change places, and the columns that would give a tag away are hidden."""
    batch, labels = job.train.batch, Strings(job.trees.labels, job.trees.label_names)
    blank, forms = Strings(np.zeros(batch.n_words, np.int32), ["_"]), Strings(*batch.strings(Field.FORM))
    shown = {Field.UPOS: labels, Field.XPOS: labels, Field.FEATS: blank, Field.LEMMA: forms}
    codes, names = batch.strings(tag_field(job.train))
    if len(names) > MOST_TAGS:
        own = codes[word_indices(batch.starts, fold)]
        return Verdict(np.full(len(own), np.inf, np.float32), own, own)
    doc = Doc(batch, shown, Parse(job.trees.heads, codes, names))
    return _judge_labels(replace(job, train=doc), fold)


JUDGES = _parse, _judge_heads, _judge_labels, _judge_tags  # as in `Opinion`
