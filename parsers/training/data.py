"""Reads and checks what a training run learns from, and keeps the record of it."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

import numpy as np
import xxhash

import arcwise
from arcwise.errors import DataError, UsageError
from arcwise.evaluation.schemes import choose_scheme
from arcwise.features import WHOLE_FIELDS, Layout, Lexicon
from arcwise.features.input_checks import complaints, count_misfits, find_untaggable
from arcwise.learning import Job
from arcwise.learning.checkpoints import Checkpoint
from arcwise.models.registry import KINDS
from arcwise.pipeline import Doc
from arcwise.pipeline.doc import concatenate
from arcwise.progress import WARNINGS, Progress
from arcwise.system.threads import Workers, usable_cpus
from arcwise.training.recipes import Plan
from arcwise.treebank import Batch, ColumnNames, FormatName, ReadOptions, Sources, Trees, listed, read_trees
from arcwise.treebank.coverage import is_untagged
from arcwise.treebank.keys import sentence_keys
from arcwise.treebank.named import dev_file, is_named
from arcwise.treebank.words import read_words

MOST_WEIGHT = 1000


class TrainOptions(TypedDict, total=False):
    """The keyword arguments that all training takes."""

    dev: Sources | None
    weights: Sequence[float] | None  # how often, on average, an epoch takes each sentence of each file
    seed: int
    threads: int | None
    encoding: str
    input_format: FormatName
    columns: ColumnNames | None
    skip_invalid: bool
    checkpoint: Checkpoint | None  # which the caller removes once the model is saved
    cluster: Workers | None
    progress: Progress


def read_options(options: TrainOptions) -> ReadOptions:
    encoding, skip_invalid = options.get("encoding", "utf-8"), options.get("skip_invalid", False)
    return ReadOptions(encoding, skip_invalid, options.get("input_format"), columns=options.get("columns"))


def start_job(
    train: Sources,
    plans: Sequence[Plan],
    options: TrainOptions,
    identity: Mapping[str, Any],
    *,
    prior: Lexicon | None = None,
) -> Job:
    """Reads data that all the plans can learn from. `identity` is what else tells this run's checkpoint from others."""
    if unknown := options.keys() - TrainOptions.__optional_keys__:
        raise UsageError(f"training has no option {', '.join(sorted(unknown))}")
    progress, seed, weights = options.get("progress", WARNINGS), options.get("seed", 1), options.get("weights")
    reading, needs = read_options(options), {KINDS[plan.kind].learns_from for plan in plans}
    root_label = next(filter(None, (getattr(plan.settings, "root_label", None) for plan in plans)), None)

    def read_doc(files: Sources) -> Doc:
        if not any("trees" in need for need in needs):
            return Doc(read_words(files, reading, progress, needs_tags="tagged words" in needs))
        return Doc.of_trees(read_trees(files, reading, progress, partial="trees" not in needs, root_label=root_label))

    given = [train] if isinstance(train, str) else list(train) if isinstance(train, Iterable) else [train]
    files, by_sentence = listed(given, progress), None
    if (dev_files := options.get("dev")) is None:
        dev_files = [file for own in filter(is_named, given) if (file := dev_file(own)) and file not in files] or None
    if weights is None:
        doc = read_doc(files)
    elif len(weights) != len(files) or not all(0 < weight <= MOST_WEIGHT for weight in weights):
        raise UsageError(f"--weights takes one number for each training file, above 0 and up to {MOST_WEIGHT}")
    else:
        doc = concatenate(parts := [read_doc(file) for file in files])
        by_sentence = np.repeat(np.array(weights, float), [part.batch.n_sentences for part in parts])
    dev = None if dev_files is None else read_doc(listed(dev_files, progress))
    if doc.parse:
        _describe_trees(doc.trees, progress)
    if dev:
        _warn_of_overlap(doc.batch, dev.batch, progress)
        if not doc.parse and plans[-1].kind == "tagger" and is_untagged(dev.batch).all():
            raise DataError("dev data needs tags in UPOS or XPOS to score by", file=dev.name)
        if KINDS[plans[-1].kind].needs_tags and not any(plan.tags for plan in plans):
            lexicon = Lexicon.collect(doc)
            dev = _fitting(dev, prior.merged(lexicon) if prior else lexicon, reading, progress)
    if checkpoint := options.get("checkpoint"):
        data = {
            "training data": digest(doc),
            "dev data": dev and [digest(dev), choose_scheme(None, dev.batch.files[0]).name],
        }
        facts = {"version of arcwise": arcwise.__version__, "--seed": seed, "--weights": weights and list(weights)}
        checkpoint.open({**identity, **facts, **data}, progress)
    threads, cluster = options.get("threads") or usable_cpus(), options.get("cluster")
    return Job(doc, dev, seed, threads, progress, by_sentence, checkpoint=checkpoint, cluster=cluster, reading=reading)


def digest(doc: Doc) -> str:
    return xxhash.xxh3_64_hexdigest(doc.batch.text + doc.batch.starts.tobytes())


def record_of(job: Job) -> dict[str, Any]:
    """Names files without their folders, which are no one else's business."""
    batch = job.train.batch
    record: dict[str, Any] = {
        "files": [*map(os.path.basename, batch.files)],
        "sentences": batch.n_sentences,
        "words": batch.n_words,
    }
    record["seed"] = job.seed
    if job.dev_scores:
        record["dev files"] = [*map(os.path.basename, job.dev.batch.files)] if job.dev else []
        record["dev scores"] = {name: round(score, 2) for name, score in job.dev_scores.items()}
    return record


def _describe_trees(trees: Trees, progress: Progress) -> None:
    batch = trees.batch
    progress.note(f"{batch.n_sentences:,} sentences, {batch.n_words:,} words and {len(trees.label_names)} labels")
    if n_open := int(((trees.heads < 0) | (trees.labels < 0)).sum()):
        progress.warn(f"{n_open:,} training words have no HEAD or no DEPREL; learning from the rest")


def _warn_of_overlap(train: Batch, dev: Batch, progress: Progress) -> None:
    n_seen = int(np.diff(dev.starts)[np.isin(sentence_keys(dev), sentence_keys(train))].sum())
    if 2 * n_seen > dev.n_words:
        progress.warn(
            f"{', '.join(dev.files)}: {n_seen / dev.n_words:.0%} of the dev data is in the training data, so its "
            "scores are too high; give --dev other sentences"
        )


def _fitting(dev: Doc, lexicon: Lexicon, options: ReadOptions, progress: Progress) -> Doc:
    """Judges dev data as `parse` would."""
    words = Layout(lexicon).extract(dev)
    faults = find_untaggable(lexicon, words, dev.batch)
    if faults and (not options.skip_invalid or len(faults) == words.n_sentences):
        raise faults[min(faults)]
    for error in faults.values():
        progress.warn(f"skipped {error}")
    for _, complaint in complaints(lexicon, Counter(count_misfits(lexicon, words, dev)), WHOLE_FIELDS.values()):
        progress.warn(f"{dev.name}: {complaint}")
    return dev.select(np.setdiff1d(np.arange(words.n_sentences), list(faults))) if faults else dev
