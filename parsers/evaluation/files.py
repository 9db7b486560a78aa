"""From a gold file and systems' files to their comparisons and scores."""

import os
from collections.abc import Iterator

import numpy as np

from arcwise.errors import DataError, UsageError
from arcwise.evaluation.annotation import UNATTACHED, Annotation, AnnotationReader
from arcwise.evaluation.comparison import Comparison
from arcwise.evaluation.schemes import choose_scheme
from arcwise.evaluation.scores import Evaluation, score
from arcwise.treebank import ReadOptions, Source


def evaluate(gold: Source, *systems: Source, scheme: str | None = None, encoding: str = "utf-8") -> Evaluation:
    """Scores each system's file against the gold file. One of the files may be "-", standard input.

    `scheme` is "ud" or "conllx"; by default "conllx" for a gold file named .conll or .conllx, else "ud".
    """
    chosen = choose_scheme(scheme, os.fspath(gold))
    return Evaluation(chosen, tuple(map(score, compare(gold, *systems, scheme=chosen, encoding=encoding))))


def compare(gold: Source, *systems: Source, scheme: str | None = None, encoding: str = "utf-8") -> Iterator[Comparison]:
    """Like `evaluate`, but gives the per-word arrays, and reads each system only when its turn comes."""
    chosen = choose_scheme(scheme, os.fspath(gold))
    if not systems:
        raise UsageError("there is nothing to score; name a system's file after the gold file")
    if [os.fspath(source) for source in (gold, *systems)].count("-") > 1:
        raise UsageError("standard input (-) can stand for only one of the files")
    reader = AnnotationReader(ReadOptions(encoding=encoding))
    reference = _require_parsed(reader.read(gold, is_gold=True), "name the annotated file first")
    for system in systems:
        output = reader.read(system, is_gold=False)
        if not _is_only_tagged(output, reference):
            _require_parsed(output, "score the output of `arcwise parse`")
        yield Comparison(reference, output, chosen)


def _is_only_tagged(file: Annotation, gold: Annotation) -> bool:
    """Whether a file has no heads, but tags of its own that are worth scoring."""
    pairs = (file.upos, gold.upos), (file.xpos, gold.xpos)
    has_own_tags = any(
        own.where("_".__ne__).any() and not np.array_equal(own.codes, right.codes) for own, right in pairs
    )
    return has_own_tags and bool((file.heads == UNATTACHED).all())


def _require_parsed(file: Annotation, remedy: str) -> Annotation:
    """Refuses blank syntax, and the placeholders that other tools write: HEAD 0 and one label throughout."""
    if (file.heads == UNATTACHED).all():
        raise DataError(f"no word has a head, so the file has not been parsed; {remedy}", file=file.file)
    labels = file.labels.codes
    if file.n_words > file.n_sentences and (file.heads < 0).all() and (labels == labels[0]).all():
        raise DataError(f"no HEAD is above 0, so the file has not been parsed; {remedy}", file=file.file)
    return file
