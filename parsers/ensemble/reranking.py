"""Lets a graph parser's scores choose, for each sentence, among other parsers' trees."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arcwise.errors import UsageError
from arcwise.models.model import Model
from arcwise.pipeline import Doc, Request, run
from arcwise.progress import SILENT, Progress
from arcwise.syntax.guides import GuideFile
from arcwise.system.files import FilePath
from arcwise.system.threads import ordered_map, usable_cpus
from arcwise.treebank import Batch, ColumnNames, Field, Parse, ReadOptions, Source, as_read, open_treebank
from arcwise.treebank.aligned import read_aligned


def rerank(
    model: Model,
    files: Sequence[Source],
    output: FilePath | None = None,
    *,
    threads: int | None = None,
    encoding: str = "utf-8",
    columns: ColumnNames | None = None,
    progress: Progress = SILENT,
) -> None:
    """Writes the first file with the best tree of each sentence. Ties go to the earlier file, and non-trees lose."""
    *earlier, parser = model.stages
    if "keep_arcs" not in parser.abilities or any(isinstance(stage, GuideFile) for stage in earlier) or len(files) < 2:
        raise UsageError("rerank takes two or more files, and a model from `arcwise mst train`")

    def choose(batches: tuple[Batch, ...]) -> tuple[bytes, int]:
        first = batches[0]
        prepared = run(earlier, Doc(first))

        def score(batch: Batch) -> NDArray[np.float64]:
            doc = run([parser], prepared, Request(skip_invalid=True, keep_arcs=True, k_best=1, arcs_from=batch))
            assert doc.parse and doc.parse.ranking
            doc.parse.ranking.scores[list(doc.faults)] = -np.inf
            return doc.parse.ranking.scores

        scores = np.array([score(batch) for batch in batches])
        if (is_unscored := np.isinf(scores).all(axis=0)).any():
            run([parser], prepared.select(np.flatnonzero(is_unscored)))  # fails if the tags are to blame
        parses = [Parse.from_columns(batch) for batch in batches]
        winners = np.repeat(scores.argmax(axis=0), np.diff(first.starts))
        offsets = np.cumsum([0, *(len(parse.label_names) for parse in parses)])
        trees = np.array(
            [[parse.heads, parse.labels + offset] for parse, offset in zip(parses, offsets, strict=False)], np.int32
        )
        heads, labels = trees[winners, :, np.arange(first.n_words)].T
        names = [name for parse in parses for name in parse.label_names]
        text = Doc(first, parse=Parse(heads, labels, names)).rendered()
        return as_read(first, text, [Field.HEAD, Field.DEPREL]), first.n_words

    with open_treebank(output, files, encoding, progress) as out:
        progress.start("reranking", None, "words")
        for text, n_words in ordered_map(
            choose, read_aligned(files, ReadOptions(encoding, columns=columns)), threads=threads or usable_cpus()
        ):
            out.write(text)
            progress.advance(n_words)
