"""Self-training (Sagae and Tsujii 2007) and distillation: a parser also learns from trees that models gave to text."""

import math
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from arcwise.adaptation.labelling import Labelled, Labeller, Selection, length_weights
from arcwise.adaptation.pool import HELD_WORDS
from arcwise.adaptation.selection import threshold_for
from arcwise.adaptation.unlabeled import ALL_WORDS, Unlabeled
from arcwise.errors import UsageError
from arcwise.learning import Job
from arcwise.learning.job import Stream
from arcwise.models.model import Model, load_parser
from arcwise.models.registry import KINDS
from arcwise.pipeline import AFRESH, Doc, Stage, run
from arcwise.pipeline.stage import CPU, Request, can_tag, check_abilities, stages_of, tokenizer_of
from arcwise.progress import Progress
from arcwise.syntax.guides import GuideFile
from arcwise.system.config import Overrides
from arcwise.system.files import FilePath
from arcwise.training.data import TrainOptions, record_of, start_job
from arcwise.training.recipes import PIPELINE, Plan, Recipe, prepare
from arcwise.treebank import FormatName, Source, Sources, Trees, listed, source_name
from arcwise.treebank.blocks import HeldText, check_one_pipe, is_file, is_standard_input
from arcwise.treebank.formats import find_format
from arcwise.treebank.reader import ReadOptions, format_of

WORDS_PER_TRAINING_WORD = 4  # the default cap on what self-training adds


def distil(
    train: Sources,
    unlabeled: Sources,
    teachers: FilePath | Sequence[FilePath],
    *,
    config: str | Path = "default",
    settings: Overrides = (),
    max_words: int | None = None,
    **options: Unpack[TrainOptions],
) -> Model:
    """Trains a pipeline on the treebank, and on the text as the teachers label it.

    By default a graph network learns from all the text, and another parser from a sample of two million words.
    """
    if not (teachers := [teachers] if isinstance(teachers, str | os.PathLike) else teachers):
        raise UsageError("--unlabeled needs a --teacher to label it; without one, use `arcwise adapt self-train`")
    student = f"{PIPELINE}:{config}"
    max_words = max_words or (ALL_WORDS if _streams(Recipe.named(student, settings).last) else HELD_WORDS)
    return self_train(
        train, unlabeled, parser=student, teachers=teachers, max_words=max_words, settings=settings, **options
    )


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
    unread = ReadOptions(options.get("encoding", "utf-8"))
    formats = [find_format(unlabeled_format or format_of(source, unread)) for source in unlabeled]
    tokenizer |= any(format.n_line_ends for format in formats)
    columns = options.get("columns") if all(format.has_columns for format in formats) else None
    student = Recipe.named(parser, settings, tagger=tagger, tokenizer=tokenizer)
    members = _choose_members(student, partner, teachers, selection)
    models = [_load_teacher(path, selection) for path in teachers]
    identity = {"command": "self-train", "--partner": [member.settings for member in members], **student.settings}
    gold = start_job(train, [*student.plans, *(member.last for member in members)], options, identity)
    progress, max_words = gold.progress, max_words or WORDS_PER_TRAINING_WORD * gold.train.batch.n_words
    earlier, job = prepare(student.earlier, gold)
    for number, member in enumerate(members):
        models.append(member.saved or Model([member.last.train(job.within(f"member {number}"))]))
    tokenizers = [step for step in earlier if step.kind == "tokenizer"]  # their own cuts would teach them nothing
    cutter = tokenizer_of([*models[0], *stages_of(tokenizers)]) if tokenizers else None
    reading, taggers = (
        replace(gold.reading, format=unlabeled_format, tokenizer=cutter, columns=columns),
        earlier[len(tokenizers) :],
    )
    if student.last.tags and not taggers and not can_tag(models[0]):
        taggers = [Recipe.of("tag").last.train(gold.within("for the teachers"))]
    device = CPU if student.settings.get("device", "auto") == "auto" else student.settings["device"]
    text = Unlabeled(unlabeled, reading, max_words, weight, is_kept=bool(teachers), may_stream=_streams(student.last))

    for number in range(1, rounds + 1):
        models = models if any(map(can_tag, models)) else [Model([*taggers, *models[0].steps]), *models[1:]]
        labeller = Labeller(models, selection, least, gold.seed, reading.skip_invalid, device)
        with text.labelled(labeller, job) as (sample, stream, scope):
            _report(sample, stream.n_words, gold.trees, progress)
            if sample.n_untagged and not any(plan.tags for plan in student.plans):
                progress.note("the text is untagged, so the new model gets a tagger too")
                student = Recipe.named(parser, settings, tagger=True)
                earlier, job = prepare(student.earlier, gold)
            plans, weights = student.earlier[len(tokenizers) :], weight * length_weights(sample)
            steps = [*tokenizers, *(plan.train(gold.extended(stream.sample, weights).within(scope)) for plan in plans)]
            if plans and sample.n_untagged:  # a teacher's tags are better than the parser will ever get
                stream = _retagged(stream, stages_of(earlier))
            models = [
                Model([*steps, own.last.train(_taught(own.last, job, stream).within(f"{scope} {number}.{i}"))])
                for i, own in enumerate(members if number < rounds else [student])
            ]
    record = {"model-labelled sentences": stream.n_sentences, "model-labelled words": stream.n_words}
    return Model(models[0].steps, record_of(gold) | record)


def _streams(plan: Plan) -> bool:
    return KINDS[plan.kind].is_neural and KINDS[plan.kind].command == "mst"


def _retagged(stream: Stream, stages: Sequence[Stage]) -> Stream:
    def retag(doc: Doc) -> Doc:
        return Doc(Doc(doc.batch, run(stages, Doc(doc.batch), AFRESH).tags).written().batch, parse=doc.parse)

    def part(number: int) -> tuple[Doc, NDArray[np.float64]]:
        doc, weights = stream.part(number)
        return retag(doc), weights

    return stream._replace(part=part)


def _taught(plan: Plan, job: Job, stream: Stream) -> Job:
    return replace(job, stream=stream) if KINDS[plan.kind].is_neural else job.extended(*stream.part(0))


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


def _report(sample: Labelled, n_added: int, gold: Trees, progress: Progress) -> None:
    trees, n_read = sample.trees, int(sample.n_by_length.sum())
    progress.note(
        f"selected {sample.n_selected:,} of {sample.n_sentences:,} sentences; adding {n_added:,} "
        f"of the {n_read:,} words ({n_added / n_read:.0%})"
    )
    if np.isin(trees.label_names, gold.label_names)[trees.labels].mean() < 0.5:
        progress.warn("most of the added labels are not in the training data; is the teacher's scheme another?")
