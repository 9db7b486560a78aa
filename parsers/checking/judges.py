"""What models that have not seen a sentence make of its heads, labels and tags."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.words import Words
from arcwise.features import scopes
from arcwise.learning import Job, Lessons
from arcwise.learning.folds import Fold, split_folds, without_fold
from arcwise.mst import training
from arcwise.mst.settings import Settings
from arcwise.pipeline import Doc
from arcwise.syntax.linear_labeller import LabelModel
from arcwise.system.threads import Threads
from arcwise.training.recipes import Recipe
from arcwise.treebank import Field, Parse, Strings, Trees, recoded, word_indices

SETTINGS = {"epochs": 6, "calibrate": False, "column_dropout": 0, "unique_labels": [], "labels.shortcut": []}
N_FOLDS = 5
MOST_ROUNDS = 4
ROUND_WORDS = 100_000  # a small treebank gets as many rounds as make this many
STRETCHES = 20  # of each fold, in the first round
TAG_EPOCHS = 4
UNSEEN_ODDS = -8.0  # of a label that a judge does not know

type Codes = NDArray[np.int32]
type Odds = NDArray[np.float32]


class Opinion(NamedTuple):
    """One value for each word, or a row of them for each round. Labels and tags are judged in the treebank's tree."""

    head_odds: Odds  # of the treebank's own choice, as logarithms
    label_odds: Odds
    tag_odds: Odds
    heads: Codes  # the parser's own tree
    head_labels: Codes
    labels: Codes  # the likeliest
    tags: Codes


def tag_field(doc: Doc) -> Field:
    return Field.XPOS if doc.batch.strings(Field.UPOS)[1] == ["_"] else Field.UPOS


def opinions(job: Job) -> Opinion:
    """Each round has other folds. Their stretches are short, so that a judge knows a document's words."""
    batch, settings = job.train.batch, Recipe.of("mst", None, SETTINGS).last.settings
    rounds = []
    for number in range(max(1, min(MOST_ROUNDS, ROUND_WORDS // batch.n_words))):
        stretches = split_folds(batch, N_FOLDS * (STRETCHES + 7 * number))
        rounds.append([np.concatenate(stretches[i::N_FOLDS]) for i in range(min(N_FOLDS, len(stretches)))])
    tasks = [(job.seed + number, fold) for number, folds in enumerate(rounds) for fold in folds]
    results = (job.cluster or Threads(job.threads)).map(partial(_judge_fold, Job(job.train), settings), tasks)
    job.progress.start("judging", len(tasks), "folds")
    shape = len(rounds), batch.n_words
    whole = Opinion._make([*np.zeros((3, *shape), np.float32), *np.zeros((4, *shape), np.int32)])
    for (seed, fold), opinion in zip(tasks, results, strict=True):
        for column, values in zip(whole, opinion, strict=True):
            column[seed - job.seed, word_indices(batch.starts, fold)] = values
        job.progress.advance(1)
    return whole


def _judge_fold(job: Job, settings: Settings, task: tuple[int, Fold]) -> Opinion:
    job, fold = replace(job, seed=task[0]), task[1]
    parser, doc = training.train(settings, without_fold(job, fold)), job.train.select(fold)
    words, trees = parser.extract(doc), doc.trees
    parse = parser.parse(words)
    head_odds = parser.run(words).judge(trees.heads, parser.head_calibration.temperature)
    label_odds, labels = _judge_labels(parser.labels, words, trees, parser.label_calibration.temperature)
    tag_odds, tags = _judge_tags(replace(job, train=_with_tags_as_labels(job.train)), settings, fold)
    head_labels = recoded(Strings(parse.labels, parse.label_names), trees.label_names)
    return Opinion(head_odds, label_odds, tag_odds, parse.heads, head_labels, labels, tags)


def _judge_labels(model: LabelModel, words: Words, trees: Trees, temperature: float) -> tuple[Odds, Codes]:
    own, odds = recoded(Strings(trees.labels, trees.label_names), model.names), np.zeros(words.n_words, np.float32)
    label = partial(model.kernel.label_trees, words, trees.heads, words.longest_first())
    label(odds=odds, temperature=temperature, limits=(own, np.eye(len(model.names), dtype=bool)))
    return np.where(own < 0, UNSEEN_ODDS, odds), recoded(Strings(label(), model.names), trees.label_names)


def _with_tags_as_labels(doc: Doc) -> Doc:
    """And the labels as tags: a labeller then tags with the whole tree in view, and errs far less than a tagger."""
    trees, blank = doc.trees, Strings(np.zeros(doc.batch.n_words, np.int32), ["_"])
    labels = Strings(trees.labels, trees.label_names)
    columns = {
        Field.UPOS: labels,
        Field.XPOS: labels,
        Field.FEATS: blank,
        Field.LEMMA: Strings(*doc.batch.strings(Field.FORM)),
    }
    return Doc(doc.batch, columns, Parse(trees.heads, *doc.batch.strings(tag_field(doc))))


def _judge_tags(job: Job, settings: Settings, fold: Fold) -> tuple[Odds, Codes]:
    rest, doc = without_fold(job, fold), job.train.select(fold)
    layout = rest.new_layout()
    model = LabelModel.untrained(settings.labels, scopes.TREE_LABEL, layout, rest.trees)
    trees, lessons = rest.trees.with_label_names(model.names), Lessons.of(layout, rest, settings)
    for epoch in map(lessons.draw, range(1, TAG_EPOCHS + 1)):
        model.kernel.label_trees(epoch.words, trees.heads, epoch.order, gold=trees.labels, seed=epoch.seed)
    return _judge_labels(model.averaged(), layout.extract(doc), doc.trees, settings.labels.margin / 3)
