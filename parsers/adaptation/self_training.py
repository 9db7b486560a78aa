"""Self-training (Sagae and Tsujii 2007) and distillation: a parser also learns from trees that models gave to text."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcwise.adaptation.selection import agreement, sentence_means, threshold_for
from arcwise.constraints import parse_words
from arcwise.errors import DataError, UsageError
from arcwise.files import FilePath
from arcwise.learning.epochs import Job
from arcwise.model import Model, load
from arcwise.parser import Request
from arcwise.pipeline import Pipeline
from arcwise.progress import SILENT, Progress
from arcwise.recipe import Recipe
from arcwise.registry import Overrides
from arcwise.tagger import training as tagging
from arcwise.tags import fill_tags, find_untagged
from arcwise.training import read_job, record_of
from arcwise.treebank import Batch, ReadOptions, Trees, map_batches, read_text, source_name
from arcwise.treebank.formats import FormatName
from arcwise.treebank.keys import sentence_keys
from arcwise.treebank.reader import Sources, listed
from arcwise.workers import Workers

Selection = Literal["agreement", "confidence", "all"]

WORDS_PER_TRAINING_WORD = 4  # the default cap on what is added
LENGTH_EDGES = np.array([6, 11, 16, 21, 31])  # where each class of sentence lengths begins, after the first
MOST_BOOST = 3.0  # of a sentence whose length is rare among those kept


class Labelled(NamedTuple):
    """What became of some unlabeled text."""

    trees: Trees  # the selected sentences
    keys: NDArray[np.uint64]  # their places in the random order of the sample
    n_sentences: int  # read
    n_selected: int
    n_by_length: NDArray[np.float64]  # words read, in each class of lengths
    n_untagged: int  # words
    skipped: list[DataError]


@dataclass(frozen=True)
class Labeller:
    models: Sequence[Pipeline]  # the first one's trees are used
    selection: Selection
    threshold: float
    seed: int
    skip_invalid: bool = False

    def label(self, batch: Batch) -> Labelled:
        """Depends on nothing but the batch, so any thread or machine may do any block. Never reads HEAD or DEPREL."""
        tagger = next((model.tagger for model in self.models if model.tagger), None)
        n_untagged = int(find_untagged(batch).sum())
        tagged = fill_tags(batch, tagger.tag(batch), retag=False) if tagger and n_untagged else batch
        parses, faults = [], dict[int, DataError]()
        for model in self.models:
            _, words, own_faults = model.prepare(tagged)
            faults = own_faults | faults
            if faults and not self.skip_invalid:
                raise batch.error(faults[min(faults)].cause, min(faults))
            parses.append(parse_words(model.parser, words, Request(confidence=self.selection == "confidence")))
            if parses[-1].tags:
                tagged = fill_tags(tagged, parses[-1].tags, retag=False)
        parse = parses[0]
        if self.selection == "confidence":
            certainty = sentence_means(batch, parse.probabilities["HeadProb"])
        else:
            certainty = agreement(batch, parses)
        certainty[list(faults)] = -1
        kept = np.flatnonzero(certainty >= self.threshold)
        trees = Trees(tagged, parse.heads, parse.labels, parse.label_names).select(kept)
        skipped = [*batch.problems, *(batch.error(error.cause, sentence) for sentence, error in faults.items())]
        keys = sentence_keys(trees.batch, self.seed)
        return Labelled(trees, keys, batch.n_sentences, len(kept), _words_by_length(batch), n_untagged, skipped)


def self_train(
    train: Sources,
    unlabeled: Sources,
    *,
    parser: FilePath = "malt",
    partner: FilePath | None = None,
    teachers: Sequence[FilePath] = (),
    selection: Selection | None = None,
    threshold: float | None = None,
    rounds: int = 1,
    max_words: int | None = None,
    weight: float = 1.0,
    dev: Sources | None = None,
    settings: Overrides = (),
    tagger: bool = False,
    seed: int = 1,
    threads: int | None = None,
    cluster: Workers | None = None,
    encoding: str = "utf-8",
    unlabeled_format: FormatName = "conllu",
    skip_invalid: bool = False,
    progress: Progress = SILENT,
) -> Model:
    """Trains `parser` on the treebank and on a sample of the unlabeled text, as labelled by the teachers.

    Without teachers, the text is labelled by `parser` and `partner`, as trained in the round before.
    """
    unlabeled = listed(unlabeled)
    selection = selection or ("all" if len(teachers) == 1 else "agreement")
    least = threshold_for(selection, threshold)
    _check_options(listed(train), unlabeled, rounds, weight, max_words, has_teachers=bool(teachers))
    student = Recipe.named(parser, settings)
    members = _choose_members(student, partner, teachers, selection)
    taught = [_load_teacher(path, selection) for path in teachers]
    has_tagger = tagger or student.tagger is not None
    tag_settings = student.tagger or tagging.resolve_tagger()
    student, *members = (replace(recipe, tagger=None) for recipe in (student, *members))
    reading = ReadOptions(encoding, skip_invalid)
    gold = read_job([student, *members], train, dev, reading, seed, threads, progress, has_tagger=has_tagger)
    first_tagger, job = tagging.train_for_parser(tag_settings, gold) if has_tagger else (None, gold)
    models = [*taught, *(recipe.saved or replace(recipe.train(job), tagger=first_tagger) for recipe in members)]
    if first_tagger:
        models = [replace(model, tagger=model.tagger or first_tagger) for model in models]
    reading = ReadOptions(encoding, skip_invalid, unlabeled_format)
    cap = max_words or WORDS_PER_TRAINING_WORD * gold.trees.batch.n_words

    for number in range(1, rounds + 1):
        labeller = Labeller(models, selection, least, seed, skip_invalid)
        blocks = map_batches(unlabeled, labeller.label, reading, threads=job.threads, cluster=cluster)
        sample = draw_sample(blocks, cap, progress)
        _report(sample, gold.trees, ", ".join(map(source_name, unlabeled)), progress)
        if sample.n_untagged and not first_tagger:
            progress.note("the text is untagged, so the new model gets a tagger too")
            first_tagger, job = tagging.train_for_parser(tag_settings, gold)
        added, weights = sample.trees, weight * length_weights(sample)
        new_tagger = None
        if first_tagger:
            new_tagger = tagging.train(tag_settings, _extended(gold, added, weights))
        recipes = members if number < rounds else [student]
        models = [replace(recipe.train(_extended(job, added, weights)), tagger=new_tagger) for recipe in recipes]
    record = {"model-labelled sentences": added.batch.n_sentences, "model-labelled words": added.batch.n_words}
    return Model(models[0], record_of(gold) | record)


def draw_sample(blocks: Iterable[Labelled], max_words: int, progress: Progress = SILENT) -> Labelled:
    """The distinct sentences with the lowest keys that fit into `max_words`, in the order of their keys.

    That is a uniform sample, wherever the text was cut into blocks. At most twice its size and one block are held.
    """
    nothing = np.zeros(0, np.int32)
    parts, keys = [Trees(Batch(), nothing, nothing, [])], [np.zeros(0, np.uint64)]
    n_sentences = n_selected = n_untagged = n_held = 0
    n_by_length = np.zeros(len(LENGTH_EDGES) + 1)
    limit = np.uint64(2**64 - 1)  # the lowest key that did not fit

    def shrink() -> None:
        nonlocal parts, keys, limit, n_held
        trees = Trees.concatenate(parts)
        distinct, order = np.unique(np.concatenate(keys), return_index=True)
        n = int(np.diff(trees.batch.starts)[order].cumsum().searchsorted(max_words, "right"))
        limit = distinct[n] if n < len(distinct) else limit
        parts, keys = [trees.select(order[:n])], [distinct[:n]]
        n_held = parts[0].batch.n_words

    progress.start("labelling", None, "words")
    for block in blocks:
        for error in block.skipped:
            progress.warn(f"skipped {error}")
        n_sentences, n_selected = n_sentences + block.n_sentences, n_selected + block.n_selected
        n_untagged, n_by_length = n_untagged + block.n_untagged, n_by_length + block.n_by_length
        if len(candidates := np.flatnonzero(block.keys < limit)):
            parts.append(block.trees.select(candidates))
            keys.append(block.keys[candidates])
            n_held += parts[-1].batch.n_words
        if n_held > 2 * max_words:
            shrink()
        progress.advance(int(block.n_by_length.sum()))
    shrink()
    return Labelled(parts[0], keys[0], n_sentences, n_selected, n_by_length, n_untagged, [])


def length_weights(sample: Labelled) -> NDArray[np.float64]:
    """Selection favours short sentences. These weights give each length about the share of words it had before."""
    batch = sample.trees.batch
    kept = _words_by_length(batch)
    boosts = np.minimum(sample.n_by_length / sample.n_by_length.sum() * kept.sum() / np.maximum(kept, 1), MOST_BOOST)
    weights: NDArray[np.float64] = boosts[np.digitize(np.diff(batch.starts), LENGTH_EDGES)]
    return weights


def _words_by_length(batch: Batch) -> NDArray[np.float64]:
    lengths = np.diff(batch.starts)
    return np.bincount(np.digitize(lengths, LENGTH_EDGES), lengths, len(LENGTH_EDGES) + 1).astype(np.float64)


def _extended(job: Job, added: Trees, weights: NDArray[np.float64]) -> Job:
    own = np.ones(job.trees.batch.n_sentences) if job.weights is None else job.weights
    return replace(job, trees=Trees.concatenate([job.trees, added]), weights=np.concatenate([own, weights]))


def _check_options(
    train: Sequence[FilePath],
    unlabeled: Sequence[FilePath],
    rounds: int,
    weight: float,
    max_words: int | None,
    *,
    has_teachers: bool,
) -> None:
    if rounds < 1 or not (math.isfinite(weight) and 0 < weight <= 100) or (max_words is not None and max_words < 1):
        raise UsageError("--rounds and --max-words must be at least 1, and --weight above 0 and at most 100")
    if rounds > 1 and has_teachers:
        raise UsageError("a teacher labels the same way in every round; leave out --rounds")
    if sum(os.fspath(source) == "-" for source in (*train, *unlabeled)) > 1:
        raise UsageError("only one of the inputs can be standard input; name files for the others")
    for source in unlabeled:
        if os.fspath(source) != "-":
            os.stat(source)  # a missing file is reported before any training
        if rounds > 1 and not os.path.isfile(source):
            raise UsageError(f"each round reads the text again, which {source_name(source)} does not allow; use a file")


def _choose_members(
    student: Recipe, partner: FilePath | None, teachers: Sequence[FilePath], selection: Selection
) -> list[Recipe]:
    """The parsers that label the text besides the teachers."""
    if len(teachers) > 1 and selection != "agreement":
        raise UsageError("several teachers are for --select agreement; give one")
    other = Recipe.named(partner) if partner else Recipe.of("mst" if student.kind == "malt" else "malt")
    if any(recipe.saved and recipe.saved.guides for recipe in (student, other)):
        raise UsageError("a stack cannot be retrained here; give it as --teacher")
    if teachers:
        members = [student] if selection == "agreement" and len(teachers) == 1 else []
    elif selection == "confidence":
        members = [other if partner or student.kind != "mst" else student]
        if members[0].kind != "mst":
            raise UsageError("--select confidence needs a graph parser; give mst as --partner")
    else:
        members = [student, other] if selection == "agreement" else [student]
    if partner and not any(member is other for member in members):
        raise UsageError("--partner is not used with --teacher or --select all; leave it out")
    return members if selection == "confidence" else [member.without_confidence() for member in members]


def _load_teacher(path: FilePath, selection: Selection) -> Pipeline:
    teacher = load(path).pipeline
    if teacher.n_guide_files:
        raise UsageError(f"{path} needs guide files, and cannot be a teacher; use a stack that holds its guides")
    teacher.parser.parse(teacher.prepare(read_text("")).words, Request(confidence=selection == "confidence"))
    return teacher


def _report(sample: Labelled, gold: Trees, files: str, progress: Progress) -> None:
    trees, n_read = sample.trees, int(sample.n_by_length.sum())
    if not sample.n_sentences:
        raise DataError("there are no sentences to label", file=files)
    if not trees.batch.n_sentences:
        remedy = "raise --max-words" if sample.n_selected else "give more text, or a lower --threshold"
        raise DataError(f"none of the {sample.n_sentences:,} sentences was kept; {remedy}", file=files)
    progress.note(
        f"selected {sample.n_selected:,} of {sample.n_sentences:,} sentences; adding {trees.batch.n_sentences:,} "
        f"distinct ones, with {trees.batch.n_words:,} of the {n_read:,} words ({trees.batch.n_words / n_read:.0%})"
    )
    if np.isin(trees.label_names, gold.label_names)[trees.labels].mean() < 0.5:
        progress.warn("most of the added labels are not in the training data; is the teacher's scheme another?")
