"""Self-training (Sagae and Tsujii 2007) and distillation: a parser also learns from trees that models gave to text."""

import math
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from arcwise.adaptation.labelling import Labelled, Labeller, Selection, draw_sample, length_weights
from arcwise.adaptation.selection import threshold_for
from arcwise.errors import DataError, UsageError
from arcwise.learning import Job
from arcwise.models.model import Model, load_parser
from arcwise.models.registry import KINDS
from arcwise.pipeline import Doc
from arcwise.pipeline.doc import concatenate
from arcwise.pipeline.stage import Request, check_abilities, stages_of, tokenizer_of
from arcwise.progress import Progress
from arcwise.syntax.guides import GuideFile
from arcwise.system.config import Overrides
from arcwise.system.files import FilePath, codec_name
from arcwise.training.data import TrainOptions, digest, record_of, start_job
from arcwise.training.recipes import Recipe, prepare
from arcwise.treebank import FormatName, Source, Sources, Trees, listed, map_batches, source_name
from arcwise.treebank.blocks import HeldText, check_one_pipe, is_file, is_standard_input
from arcwise.treebank.formats import find_format
from arcwise.treebank.reader import is_prose

WORDS_PER_TRAINING_WORD = 4  # the default cap on what is added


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
    settings: Overrides = (),
    tagger: bool = False,
    tokenizer: bool = False,
    unlabeled_format: FormatName | None = None,
    **options: Unpack[TrainOptions],
) -> Model:
    """Trains `parser` on the treebank and on a sample of the unlabeled text, as labelled by the teachers.

    Without teachers, the text is labelled by `parser` and `partner`, as trained in the round before.
    """
    unlabeled = listed(unlabeled)
    selection = selection or ("all" if len(teachers) == 1 else "agreement")
    least = threshold_for(selection, threshold)
    _check_options(listed(train), unlabeled, rounds, weight, max_words, has_teachers=bool(teachers))
    if unlabeled_format is None:
        tokenizer |= any(is_prose(source, codec_name(options.get("encoding", "utf-8"))) for source in unlabeled)
    tokenizer |= bool(unlabeled_format and find_format(unlabeled_format).n_line_ends)
    student = Recipe.named(parser, settings, tagger=tagger, tokenizer=tokenizer)
    members = _choose_members(student, partner, teachers, selection)
    models = [_load_teacher(path, selection) for path in teachers]
    identity = {"command": "self-train", "--partner": [member.settings for member in members], **student.settings}
    gold = start_job(train, [*student.plans, *(member.last for member in members)], options, identity)
    progress, plans = gold.progress, student.earlier
    earlier, job = prepare(plans, gold)
    reading = replace(gold.reading, format=unlabeled_format, tokenizer=tokenizer_of(stages_of(earlier)))
    for number, member in enumerate(members):
        models.append(member.saved or Model([member.last.train(job.within(f"member {number}"))]))
    models = [model if model.step("tagger") else Model([*earlier, *model.steps]) for model in models]

    for number in range(1, rounds + 1):
        labeller = Labeller(models, selection, least, gold.seed, reading.skip_invalid)
        blocks = map_batches(unlabeled, labeller.label, reading, threads=job.threads, cluster=job.cluster)
        sample = draw_sample(blocks, max_words or WORDS_PER_TRAINING_WORD * gold.train.batch.n_words, progress)
        _report(sample, gold.trees, ", ".join(map(source_name, unlabeled)), progress)
        if sample.n_untagged and not plans:
            progress.note("the text is untagged, so the new model gets a tagger too")
            plans = Recipe.named(parser, settings, tagger=True).earlier
            job = prepare(plans, gold)[1]
        added, weights = Doc.of_trees(sample.trees), weight * length_weights(sample)
        steps = [step for step in earlier if step.kind == "tokenizer"]  # its own cuts would teach it nothing
        steps += [plan.train(_extended(gold, added, weights)) for plan in plans[len(steps) :]]
        recipes, extended = members if number < rounds else [student], _extended(job, added, weights)
        models = [Model([*steps, own.last.train(extended.within(f"{number}.{i}"))]) for i, own in enumerate(recipes)]
    record = {"model-labelled sentences": added.batch.n_sentences, "model-labelled words": added.batch.n_words}
    return Model(models[0].steps, record_of(gold) | record)


def _extended(job: Job, added: Doc, weights: NDArray[np.float64]) -> Job:
    """Its phases are named by the added data, so that no checkpoint of other data is taken for them."""
    own = np.ones(job.train.batch.n_sentences) if job.weights is None else job.weights
    tagged = Doc(Doc(job.train.batch, job.train.tags).written().batch, parse=job.train.parse)
    job = replace(job, train=concatenate([tagged, added]), weights=np.concatenate([own, weights]))
    return job.within(f"{digest(added.written())} {weights.sum()}")


def _check_options(
    train: Sequence[Source],
    unlabeled: Sequence[Source],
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
    check_one_pipe([*train, *unlabeled])
    for source in (source for source in unlabeled if not isinstance(source, HeldText)):
        if not is_standard_input(source):
            os.stat(source)  # a missing file is reported before any training
        if rounds > 1 and not is_file(source):
            raise UsageError(f"each round reads the text again, which {source_name(source)} does not allow; use a file")


def _choose_members(
    student: Recipe, partner: FilePath | None, teachers: Sequence[FilePath], selection: Selection
) -> list[Recipe]:
    """The parsers that label the text besides the teachers."""
    if len(teachers) > 1 and selection != "agreement":
        raise UsageError("several teachers are for --select agreement; give one")
    other = Recipe.named(partner) if partner else Recipe.of("malt" if _is_graph(student) else "mst")
    if any(recipe.saved and recipe.saved.kind == "stack" for recipe in (student, other)):
        raise UsageError("a stack cannot be retrained here; give it as --teacher")
    if teachers:
        members = [student] if selection == "agreement" and len(teachers) == 1 else []
    elif selection == "confidence":
        members = [other if partner or not _is_graph(student) else student]
        if not _is_graph(members[0]):
            raise UsageError("--select confidence needs a graph parser; give mst as --partner")
    else:
        members = [student, other] if selection == "agreement" else [student]
    if partner and not any(member is other for member in members):
        raise UsageError("--partner is not used with --teacher or --select all; leave it out")
    return members if selection == "confidence" else [member.without_confidence() for member in members]


def _is_graph(recipe: Recipe) -> bool:
    return KINDS[recipe.last.kind].command == "mst"


def _load_teacher(path: FilePath, selection: Selection) -> Model:
    teacher = load_parser(path)
    if any(isinstance(stage, GuideFile) for stage in teacher):
        raise UsageError(f"{path} needs guide files, and cannot be a teacher; use a stack that holds its guides")
    check_abilities(teacher, Request(confidence=selection == "confidence"))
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
