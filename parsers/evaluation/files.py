"""From a gold file and systems' files to their comparisons and scores."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from arcwise.errors import DataError, UsageError
from arcwise.evaluation.alignment import read_in_step, require_same_words_and_sentences
from arcwise.evaluation.annotation import UNATTACHED, Annotation, AnnotationReader
from arcwise.evaluation.comparison import Comparison
from arcwise.evaluation.induction import ShortSentences, adjacent_baselines
from arcwise.evaluation.schemes import Scheme, choose_scheme
from arcwise.evaluation.scores import Evaluation, score
from arcwise.treebank import ColumnNames, ReadOptions, Source, listed, source_name
from arcwise.treebank.blocks import check_one_pipe


def evaluate(
    gold: Source,
    *systems: Source,
    scheme: str | None = None,
    encoding: str = "utf-8",
    columns: ColumnNames | None = None,
    max_length: int | None = None,
    baselines: bool = False,
    by: str | Sequence[str] = (),
    significance: bool = False,
    seed: int = 1,
) -> Evaluation:
    """Scores each system's file or `Doc` against the gold one. One of the files may be "-", standard input.

    `scheme` is "ud" or "conllx"; by default "conllx" for a gold file named .conll or .conllx, else "ud".
    `max_length` removes punctuation and then longer sentences, and `baselines` adds two chains of adjacent words as
    systems. Either adds undirected accuracy and bracket scores. `by` names factors to break the scores down by.
    With `by` or `significance`, several systems are tested against each other.
    """
    chosen = choose_scheme(scheme, source_name(*listed([gold])))
    comparisons = compare(
        gold, *systems, scheme=chosen, encoding=encoding, columns=columns, max_length=max_length, baselines=baselines
    )
    if not (by or significance):
        return Evaluation(chosen, tuple(map(score, comparisons)), max_length)
    from arcwise.evaluation.analysis import analyse
    from arcwise.evaluation.factors import choose_factors

    return replace(analyse(comparisons, choose_factors(by) if by else [], seed=seed), max_length=max_length)


def compare(
    gold: Source,
    *systems: Source,
    scheme: str | None = None,
    encoding: str = "utf-8",
    columns: ColumnNames | None = None,
    max_length: int | None = None,
    baselines: bool = False,
) -> Iterator[Comparison]:
    """Like `evaluate`, but gives the per-word arrays, and reads each system only when its turn comes."""
    chosen = choose_scheme(scheme, source_name(*listed([gold])))
    if not systems and not baselines:
        raise UsageError("there is nothing to score; name a system's file after the gold file")
    check_one_pipe(listed([gold, *systems]))
    reader = AnnotationReader(ReadOptions(encoding, columns=columns))
    is_induction = baselines or max_length is not None
    reading = reader.open(gold, is_gold=True)

    def read(system: Source) -> tuple[Annotation, Annotation]:
        output = reader.open(system, is_gold=False, with_brackets=is_induction)
        return read_in_step(reading, output, by_words=is_induction or chosen is Scheme.CONLLX)

    reference, output = read(systems[0]) if systems else (reading.whole(),) * 2
    _require_parsed(reference, "name the annotated file first")
    short = None if max_length is None else ShortSentences(reference, max_length)
    scored = short.of(reference) if short else reference
    for index, system in enumerate(systems):
        output = read(system)[1] if index else output
        if output.brackets is None and not _is_worth_scoring_unparsed(output, reference):
            _require_parsed(output, "score the output of `arcwise parse`, or give --max-length to score brackets")
        if is_induction:
            remedy = "--max-length and --baselines need the same words and sentences in both files"
            require_same_words_and_sentences(reference, output, remedy)
        yield Comparison(scored, short.of(output) if short else output, chosen, is_induction=is_induction)
    if baselines:
        yield from (Comparison(scored, chain, chosen, is_induction=True) for chain in adjacent_baselines(scored))


def _is_worth_scoring_unparsed(file: Annotation, gold: Annotation) -> bool:
    """Whether a file has no heads, but tags, words or sentences of its own."""
    pairs = (file.upos, gold.upos), (file.xpos, gold.xpos)
    has_own_tags = any(
        own.where("_".__ne__).any() and not np.array_equal(own.codes, right.codes) for own, right in pairs
    )
    is_cut_alike = np.array_equal(file.starts, gold.starts) and np.array_equal(file.forms.codes, gold.forms.codes)
    return (has_own_tags or not is_cut_alike) and bool((file.heads == UNATTACHED).all())


def _require_parsed(file: Annotation, remedy: str) -> Annotation:
    """Refuses blank syntax, and the placeholders that other tools write: HEAD 0 and one label throughout."""
    if (file.heads == UNATTACHED).all():
        raise DataError(f"no word has a head, so the file has not been parsed; {remedy}", file=file.file)
    labels = file.labels.codes
    if file.n_words > file.n_sentences and (file.heads < 0).all() and (labels == labels[0]).all():
        raise DataError(f"no HEAD is above 0, so the file has not been parsed; {remedy}", file=file.file)
    return file
