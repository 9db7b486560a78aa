"""Lets a graph parser's scores choose, for each sentence, among other parsers' trees."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arcwise.errors import UsageError
from arcwise.files import FilePath
from arcwise.given_arcs import read_given_arcs
from arcwise.model import Model
from arcwise.parser import Parse, Request
from arcwise.progress import SILENT, Progress
from arcwise.threads import ordered_map, usable_cpus
from arcwise.treebank import Batch, Field, ReadOptions, Source, Strings, render
from arcwise.treebank.aligned import read_aligned
from arcwise.treebank.formats import open_treebank


def rerank(
    model: Model,
    files: Sequence[Source],
    output: FilePath | None = None,
    *,
    threads: int | None = None,
    encoding: str = "utf-8",
    progress: Progress = SILENT,
) -> None:
    """Writes the first file with the best tree of each sentence. Ties go to the earlier file, and non-trees lose."""
    pipeline = model.pipeline
    if pipeline.kind != "mst" or pipeline.n_guide_files or len(files) < 2:
        raise UsageError("rerank takes two or more files, and a model from `arcwise mst train`")

    def choose(batches: tuple[Batch, ...]) -> tuple[bytes, int]:
        _, words, faults = pipeline.prepare(batches[0])
        if faults:
            raise faults[min(faults)]

        def score(batch: Batch) -> NDArray[np.float64]:
            given = read_given_arcs(batch, pipeline.parser)
            ranking = pipeline.parser.parse(words, Request(k_best=1, forced_heads=given.heads)).ranking
            assert ranking is not None
            ranking.scores[list(given.faults)] = -np.inf
            return ranking.scores

        parses = [Parse.from_columns(batch) for batch in batches]
        winners = np.repeat(np.argmax([score(batch) for batch in batches], axis=0), np.diff(words.starts))
        offsets = np.cumsum([0, *(len(parse.label_names) for parse in parses)])
        trees = np.array(
            [[parse.heads, parse.labels + offset] for parse, offset in zip(parses, offsets, strict=False)], np.int32
        )
        heads, labels = trees[winners, :, np.arange(words.n_words)].T
        names = [name for parse in parses for name in parse.label_names]
        return render(batches[0], {Field.HEAD: heads, Field.DEPREL: Strings(labels, names)}), words.n_words

    with open_treebank(output, files, encoding, progress) as out:
        progress.start("reranking", None, "words")
        for text, n_words in ordered_map(
            choose, read_aligned(files, ReadOptions(encoding)), threads=threads or usable_cpus()
        ):
            out.write(text)
            progress.advance(n_words)
