"""From the user's unlabeled text to what a student learns from."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from arcwise.adaptation.labelling import Labelled, Labeller, draw_sample, length_weights
from arcwise.adaptation.pool import HELD_WORDS, Pool
from arcwise.errors import DataError
from arcwise.learning import Job
from arcwise.learning.job import Stream
from arcwise.pipeline import Doc
from arcwise.training.data import digest
from arcwise.treebank import ReadOptions, Source, map_batches, source_name
from arcwise.treebank.blocks import is_file

ALL_WORDS = 2**62


@dataclass(frozen=True)
class Unlabeled:
    sources: Sequence[Source]
    reading: ReadOptions
    max_words: int
    weight: float
    is_kept: bool  # on disk, which pays if the labelling is slow
    may_stream: bool  # can the student take it in parts?

    @contextmanager
    def labelled(self, labeller: Labeller, job: Job) -> Iterator[tuple[Labelled, Stream, str]]:
        """A sample, all there is to learn from, and a name for that, so that no checkpoint of other data is taken."""
        streams = self.is_kept and self.may_stream and self.max_words > HELD_WORDS
        with TemporaryDirectory() as scratch:
            if self.is_kept:
                folder = job.checkpoint.folder if job.checkpoint else Path(scratch)
                labeller = labeller if streams else self._for_the_sample(labeller, job)
                pool = Pool.fill(folder, self.sources, labeller, self.reading, job)
                sample = draw_sample(pool.blocks(), HELD_WORDS if streams else self.max_words)
            else:
                job.progress.start("labelling", None, "words")
                blocks = map_batches(
                    self.sources, labeller.label, self.reading, threads=job.threads, cluster=job.cluster
                )
                sample = draw_sample(blocks, self.max_words, job.progress)
            self._check(sample)
            doc, weights = Doc.of_trees(sample.trees), self.weight * length_weights(sample)
            name = f"{digest(doc.written())} {weights.sum()}"
            if streams and pool.sizes.sum() > HELD_WORDS:
                yield sample, pool.stream(doc, self.max_words, self.weight), f"{name} {pool.digest()} {self.max_words}"
            else:
                yield sample, Stream(doc, doc.batch.n_sentences, doc.batch.n_words, 1, lambda _: (doc, weights)), name

    def _for_the_sample(self, labeller: Labeller, job: Job) -> Labeller:
        """Spares the teacher the other sentences, if the sample can be known beforehand."""
        if labeller.selection != "all" or not all(map(is_file, self.sources)):
            return labeller
        blocks = map_batches(self.sources, replace(labeller, models=()).label, self.reading, threads=job.threads)
        counted = draw_sample(blocks, self.max_words)
        return (
            replace(labeller, last_key=int(counted.keys[-1]))
            if 0 < len(counted.keys) < counted.n_sentences
            else labeller
        )

    def _check(self, sample: Labelled) -> None:
        files = ", ".join(map(source_name, self.sources))
        if not sample.n_sentences:
            raise DataError("there are no sentences to label", file=files)
        if not sample.trees.batch.n_sentences:
            remedy = "raise --max-words" if sample.n_selected else "give more text, or a lower --threshold"
            raise DataError(f"none of the {sample.n_sentences:,} sentences was kept; {remedy}", file=files)
