"""Runs a model's stages over input of any size: files, shards, strings, and many small texts."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from arcwise.errors import UsageError
from arcwise.models.reporting import Outcome, report
from arcwise.pipeline import Doc
from arcwise.pipeline.stage import PLAIN, Request, Stage, check_abilities, run, tokenizer_of
from arcwise.pipeline.word_lists import words_to_conllu
from arcwise.progress import SILENT, Progress
from arcwise.syntax.guides import GuideFile
from arcwise.system.files import FilePath
from arcwise.system.threads import Threads, Workers, ordered_map, usable_cpus
from arcwise.treebank import (
    Batch,
    ColumnNames,
    Field,
    FormatName,
    Parse,
    ReadOptions,
    as_conllu,
    as_read,
    open_treebank,
    read_text,
)
from arcwise.treebank.blocks import BLOCK_BYTES
from arcwise.treebank.reader import Sources, listed, map_batches, map_text
from arcwise.treebank.recognition import is_conll

if TYPE_CHECKING:
    from arcwise.treebank.shards import Shard

type Text = str | Doc | Iterable[Iterable[str | Mapping[str, Any]]]


def annotate_batch(
    stages: Iterable[Stage], request: Request, batch: Batch, *guide_batches: Batch, keeps_columns: bool = True
) -> Outcome[bytes]:
    if guide_batches:
        request = replace(request, guide_parses=[Parse.from_columns(guide) for guide in guide_batches])
    doc = run(stages, Doc(batch), request)
    text = doc.rendered(keep_deps=request.keep_deps)
    if not (batch.columns and keeps_columns):
        return Outcome.of(doc, as_conllu(batch, text))
    written = {field for stage in stages for field in stage.writes} - {Field.FORM}
    return Outcome.of(doc, as_read(batch, text, [*written, *[Field.MISC] * request.confidence]))


def _document(stages: Iterable[Stage], request: Request, batch: Batch) -> Outcome[Doc]:
    doc = run(stages, Doc(batch), request)
    return Outcome.of(doc, doc.written(keep_deps=request.keep_deps))


@dataclass(frozen=True)
class Annotator:
    stages: Iterable[Stage]  # a model, which can be sent to workers
    request: Request = PLAIN
    format: FormatName | None = None
    threads: int | None = None
    progress: Progress = SILENT
    encoding: str = "utf-8"
    cluster: Workers | None = None
    columns: ColumnNames | None = None

    def __post_init__(self) -> None:
        check_abilities(self.stages, self.request)
        if self.threads is not None and not (isinstance(self.threads, int) and self.threads > 0):
            raise UsageError(f"threads is a whole number from 1, not {self.threads!r}")

    @cached_property
    def reading(self) -> ReadOptions:
        """Many trees for each sentence need smaller blocks, for results of the usual size."""
        block_bytes = min(BLOCK_BYTES, 4 * BLOCK_BYTES // (self.request.k_best or 1))
        tokenizer = tokenizer_of(self.stages)
        return ReadOptions(
            self.encoding,
            self.request.skip_invalid,
            self.format,
            block_bytes,
            tokenizer,
            self.request.offsets,
            self.columns,
        )

    @property
    def n_guide_files(self) -> int:
        return sum(isinstance(stage, GuideFile) for stage in self.stages)

    def try_out(self) -> None:
        """Kernels check their weights as they start, so one word finds what they would refuse."""
        word = read_text("1\tcheck\t_\t_\t_\t_\t0\troot\t_\t_\n")
        annotate_batch(self.stages, Request(skip_invalid=True), word, *[word] * self.n_guide_files)

    def annotate(self, text: Text) -> Doc:
        self._check_guide_files(0)
        data, options = self._as_bytes(text)
        outcomes = map_text(
            data, partial(_document, self.stages, self.request), options, name=_name(text), threads=self.threads
        )
        return Doc(Batch.concatenate(doc.batch for doc in self._report(outcomes)))

    def annotate_as_text(self, text: Text) -> bytes:
        """In the columns that it has."""
        self._check_guide_files(0)
        data, options = self._as_bytes(text)
        annotate = partial(annotate_batch, self.stages, self.request)
        outcomes = map_text(data, annotate, options, name=_name(text), threads=self.threads)
        return b"".join(self._report(outcomes))

    def annotate_each(self, texts: Iterable[Text]) -> Iterator[Doc]:
        from arcwise.models.bundles import Bundle, bundle

        self._check_guide_files(0)
        if isinstance(texts, str | Doc):
            raise UsageError("pipe takes many texts; call the model itself for one")

        def annotate(own: Bundle) -> Outcome[list[Doc]]:
            return own.annotate(partial(_document, self.stages, self.request))

        bundles = bundle(map(self._as_bytes, texts))
        outcomes = ordered_map(annotate, bundles, threads=self.threads or usable_cpus())
        return (doc for docs in self._report(outcomes) for doc in docs)

    def annotate_files(
        self,
        inputs: Sources,
        output: FilePath | None,
        output_format: FormatName | None,
        output_encoding: str | None,
        guide_files: Sequence[Sources],
        shard: Shard | None,
    ) -> None:
        self._check_guide_files(len(guide_files))
        if guide_files and (shard or self.cluster):
            raise UsageError("--guide-file is read in step with the whole input; leave out --shard and --cluster")
        inputs, reading, threads = listed(inputs), self.reading, self.threads or usable_cpus()
        encoding = output_encoding or reading.encoding
        if shard and shard.number > 1 and encoding in ("utf-16", "utf-32"):
            encoding += f"-{sys.byteorder[0]}e"  # only the first shard has a byte order mark
        annotate = partial(annotate_batch, self.stages, self.request, keeps_columns=not output_format)
        others = [file for files in guide_files for file in listed(files)]
        is_whole = not shard or shard.n_shards == 1
        with ExitStack() as held:
            out = held.enter_context(
                open_treebank(
                    output,
                    inputs,
                    encoding,
                    self.progress,
                    format=output_format,
                    may_rewrite=is_whole,
                    other_inputs=others,
                )
            )
            if guide_files:
                from arcwise.treebank.aligned import read_aligned

                aligned = read_aligned([inputs, *guide_files], reading, reading.tree)
                outcomes = ordered_map(lambda batches: annotate(*batches), aligned, threads=threads)
            elif shard or self.cluster:
                from arcwise.models.sharding import map_share

                if shard:
                    out.write(b"")  # the mark, even if this share is empty
                job = annotate, inputs, shard, reading, self.cluster or Threads(threads)
                outcomes = held.enter_context(
                    closing(map_share(*job, out.output, output, keeps_columns=not output_format))
                )
            else:
                outcomes = map_batches(inputs, annotate, reading, threads=threads, keeps_columns=not output_format)
            for text in self._report(outcomes):
                out.write(text)

    def _as_bytes(self, text: Text) -> tuple[bytes, ReadOptions]:
        if isinstance(text, str):
            data = text.encode(errors="surrogatepass")
            if self.reading.format is None and self.reading.n_line_ends:
                return data, self._conllu_reading if is_conll(data, is_complete=True) else self._prose_reading
            return data, self.reading
        if isinstance(text, Doc):
            return text.to_bytes(), self._own_reading
        return words_to_conllu(text).encode(errors="surrogatepass"), self._own_reading

    @cached_property
    def _conllu_reading(self) -> ReadOptions:
        return replace(self.reading, format=None, tokenizer=None, offsets=False)

    @cached_property
    def _own_reading(self) -> ReadOptions:
        return replace(self._conllu_reading, is_own=True)

    @cached_property
    def _prose_reading(self) -> ReadOptions:
        return replace(self.reading, format="raw")

    def _report[Result](self, outcomes: Iterable[Outcome[Result]]) -> Iterator[Result]:
        return report(outcomes, list(self.stages), self.progress, is_tokenised_text=self.format == "text")

    def _check_guide_files(self, n_given: int) -> None:
        if n_given != self.n_guide_files:
            raise UsageError(
                f"this model was trained with {self.n_guide_files} --guide-file, and {n_given} are given; "
                "give each guide's parse of the same input, in the same order"
            )


def _name(text: Text) -> str:
    return text.name if isinstance(text, Doc) else "text"
