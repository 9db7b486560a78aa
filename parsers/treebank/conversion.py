"""Rewrites treebanks in another format or encoding, and lifts or lowers their crossing arcs on the way."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcwise.progress import SILENT, Progress
from arcwise.system.files import FilePath, suffix_of
from arcwise.system.threads import usable_cpus
from arcwise.treebank import Batch, Column, Field, Parse, ReadOptions, Strings, Trees, render
from arcwise.treebank.blocks import source_name
from arcwise.treebank.columns import ColumnNames, as_conllu, as_read, count_others
from arcwise.treebank.formats import FormatName, find_format, guess_format, open_treebank
from arcwise.treebank.pseudo_projective import (
    COVERED_NAME,
    LIFT_MARK,
    PATH_MARK,
    CoveredRoots,
    LiftingOrder,
    Lowering,
    Strategy,
    lift,
)
from arcwise.treebank.reader import Sources, listed, map_batches
from arcwise.treebank.trees import checked_trees, error_at

PLUS_SUFFIXES = (".conllup", ".cupt")  # of CoNLL-U Plus


@dataclass(frozen=True)
class Projectivize:
    strategy: Strategy
    covered_roots: CoveredRoots = "none"
    order: LiftingOrder = "shortest"

    def __call__(self, trees: Trees) -> Parse:
        is_marked = np.array([LIFT_MARK in name or PATH_MARK in name for name in trees.label_names], bool)
        if len(words := np.flatnonzero(is_marked[trees.labels])):
            cause = (
                f"the label {trees.label_names[trees.labels[words[0]]]!r} contains {LIFT_MARK} or {PATH_MARK}, which "
                "mark lifted arcs; if the file is projectivized already, undo that first, or else rename the label"
            )
            raise error_at(trees.batch, int(words[0]), cause)
        lifted, lowering = lift(trees, self.strategy, self.covered_roots, self.order)
        seems_covered = Lowering.from_spelling(lifted.label_names).is_covered_root()
        if len(words := np.flatnonzero((seems_covered & ~lowering.is_covered_root())[lifted.labels])):
            cause = f"this word's head has the label {COVERED_NAME!r}, which marks covered roots; rename the label"
            raise error_at(trees.batch, int(words[0]), cause)
        return Parse(lifted.heads, lifted.labels, lifted.label_names)


def deprojectivize(trees: Trees) -> Parse:
    """Undoes `Projectivize`, whatever its settings were: the marks tell."""
    marked = Parse(trees.heads, trees.labels, trees.label_names)
    return Lowering.from_spelling(trees.label_names).lower(marked, trees.batch.starts, single_root=False)


class _Converted(NamedTuple):
    text: bytes
    n_words: int
    n_moved: int
    dropped: dict[str, int]


def convert(
    inputs: Sources,
    output: FilePath | None = None,
    *,
    input_format: FormatName | None = None,
    output_format: FormatName | None = None,
    columns: ColumnNames | None = None,
    input_encoding: str = "utf-8",
    output_encoding: str | None = None,
    transform: Callable[[Trees], Parse] | None = None,
    threads: int | None = None,
    progress: Progress = SILENT,
) -> None:
    """Streams files ("-" is standard input) to `output`, or to standard output.

    A format that is not given is guessed from the file. Failing that, output
    is like the first input (CoNLL-U for plain text), as is its encoding. `transform` is a `Projectivize` or
    `deprojectivize`.
    """
    sources = listed(inputs)
    formats = [input_format or guess_format(source) or "conllu" for source in sources]
    by_name = guess_format(output or "-")
    is_plus = any(suffix_of(source_name(source)) in PLUS_SUFFIXES for source in sources)
    if output_format is None and formats:
        output_format = by_name
        if by_name is None or (set(formats) == {by_name} and not (columns or is_plus)):
            # Columns stay as they are, so that nothing is lost from CoNLL-U in a file named .conll.
            first = find_format(formats[0])
            output_format = formats[0] if first.to_conllu and first.from_conllu else None
    keeps_columns = output_format is None and by_name not in ("conllu", "conllx")

    def convert_batch(batch: Batch) -> _Converted:
        text, n_moved, changes = batch.text, 0, dict[Field, Column]()
        if transform and batch.n_words:
            trees = checked_trees(batch, "moving arcs")
            parse = transform(trees)
            changes = {Field.HEAD: parse.heads, Field.DEPREL: Strings(parse.labels, parse.label_names)}
            text = render(batch, changes, keep_deps=True, untouched=_is_unchanged(trees, parse))
            n_moved = int((parse.heads != trees.heads).sum())
        if keeps_columns:
            return _Converted(as_read(batch, text, changes), batch.n_words, n_moved, {})
        return _Converted(as_conllu(batch, text), batch.n_words, n_moved, count_others(batch))

    n_words = n_moved = 0
    encoding = output_encoding or input_encoding
    with open_treebank(output, sources, encoding, progress, format=output_format, may_rewrite=True) as out:
        progress.start("converting", None, "words")
        options, threads = ReadOptions(input_encoding, format=input_format, columns=columns), threads or usable_cpus()
        for result in map_batches(sources, convert_batch, options, threads=threads, keeps_columns=keeps_columns):
            out.write(result.text)
            out.dropped.update(result.dropped)
            n_words, n_moved = n_words + result.n_words, n_moved + result.n_moved
            progress.advance(result.n_words)
    if transform:
        progress.note(f"moved {n_moved:,} of {n_words:,} arcs")


def _is_unchanged(trees: Trees, parse: Parse) -> NDArray[np.bool_]:
    """For each sentence."""
    codes = {name: code for code, name in enumerate(trees.label_names)}
    old_codes = np.array([codes.get(name, -1) for name in parse.label_names])
    is_same = (parse.heads == trees.heads) & (old_codes[parse.labels] == trees.labels)
    return np.logical_and.reduceat(is_same, trees.batch.starts[:-1])
