"""A trained parser with the record of its training: what users save, load and parse with."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from arcwise import storage
from arcwise.errors import DataError, ModelError, UsageError
from arcwise.files import FilePath, Output
from arcwise.parsing import Annotated, Annotator, ParseOptions
from arcwise.pipeline import Pipeline, load_pipeline
from arcwise.progress import WARNINGS, Progress
from arcwise.registry import PARSERS
from arcwise.threads import ordered_map, usable_cpus
from arcwise.treebank import ReadOptions
from arcwise.treebank.formats import FormatName, open_treebank, protected
from arcwise.treebank.reader import Sources, listed, map_batches, map_blocks, map_text
from arcwise.workers import Threads, Workers

if TYPE_CHECKING:
    from arcwise.treebank.shards import Shard


@dataclass(frozen=True)
class Model:
    pipeline: Pipeline
    training: dict[str, Any]  # the size of the data, and the seed

    @property
    def kind(self) -> str:
        return "stack" if self.pipeline.guides else self.pipeline.kind

    @property
    def settings(self) -> dict[str, Any]:
        """The complete settings of the parser (in a stack, of its base), and under "tagger" of any tagger."""
        return self.pipeline.all_settings

    def parse(
        self,
        text: str,
        *,
        input_format: FormatName = "conllu",
        threads: int | None = None,
        progress: Progress = WARNINGS,
        **options: Unpack[ParseOptions],
    ) -> str:
        """Parses CoNLL-U or CoNLL-X text, and returns it with HEAD and DEPREL filled in."""
        self._check_guide_files(0)
        annotator = Annotator(self.pipeline, **options)
        results = map_text(text, annotator.annotate, annotator.reading("utf-8", input_format), threads=threads)
        return b"".join(annotator.report(results, progress, input_format)).decode()

    def parse_files(
        self,
        inputs: Sources,
        output: FilePath | None = None,
        *,
        threads: int | None = None,
        encoding: str = "utf-8",
        output_encoding: str | None = None,
        input_format: FormatName = "conllu",
        output_format: FormatName | None = None,
        guide_files: Sequence[Sources] = (),
        shard: "Shard | None" = None,
        cluster: Workers | None = None,
        progress: Progress = WARNINGS,
        **options: Unpack[ParseOptions],
    ) -> None:
        """Streams files ("-" is standard input) to `output`, or to standard output.

        Unless told otherwise, the output has the input's encoding and keeps its CoNLL layout.
        The outputs of all shards, in order, are the output of one run. `cluster` comes from `open_cluster`.
        """
        self._check_guide_files(len(guide_files))
        if guide_files and (shard or cluster):
            raise UsageError("--guide-file is read in step with the whole input; leave out --shard and --cluster")
        annotator = Annotator(self.pipeline, **options)
        reading = annotator.reading(encoding, input_format)
        threads = threads or usable_cpus()
        output_encoding = output_encoding or reading.encoding
        if shard and shard.number > 1 and output_encoding in ("utf-16", "utf-32"):
            output_encoding += f"-{sys.byteorder[0]}e"  # only the first shard has a byte order mark
        inputs = listed(inputs)
        others, in_place = (inputs, None) if shard and shard.n_shards > 1 else protected(inputs)
        others = [*others, *(file for files in guide_files for file in listed(files))]
        with open_treebank(output, others, output_encoding, progress, format=output_format, in_place=in_place) as out:
            if guide_files:
                from arcwise.treebank.aligned import read_aligned

                aligned = read_aligned([inputs, *guide_files], reading)
                results = ordered_map(lambda batches: annotator.annotate(*batches), aligned, threads=threads)
            elif shard:
                out.write(b"")  # the mark, even if this share is empty
                results = _annotate_shard(annotator, inputs, shard, reading, cluster or Threads(threads), out.output)
            else:
                results = map_batches(inputs, annotator.annotate, reading, threads=threads, cluster=cluster)
            for text in annotator.report(results, progress, input_format):
                out.write(text)

    def save(self, path: FilePath) -> None:
        component = self.pipeline.component()
        component.meta["training"] = self.training
        storage.save(component, path)

    def describe(self) -> dict[str, Any]:
        return {"model": self.kind, "training": self.training, **describe(self.pipeline.component())}

    def _check_guide_files(self, n_given: int) -> None:
        if n_given != self.pipeline.n_guide_files:
            raise UsageError(
                f"this model was trained with {self.pipeline.n_guide_files} --guide-file, and {n_given} are given; "
                "give each guide's parse of the same input, in the same order"
            )


def _annotate_shard(
    annotator: Annotator, inputs: Sources, shard: "Shard", options: ReadOptions, workers: Workers, output: Output
) -> Iterator[Annotated]:
    from arcwise.treebank.shards import ShardReader

    with ExitStack() as streams:
        reader = ShardReader(shard, options, streams)
        try:
            for result in map_blocks(reader.blocks(listed(inputs)), annotator.annotate, options, workers):
                for skipped in result.skipped:
                    reader.correct(skipped)
                yield result
            output.had_input |= reader.n_bytes > 0
        except DataError as error:
            reader.correct(error)
            raise


def load(path: FilePath) -> Model:
    component = storage.read(path)
    if component.kind == "tagger":
        raise ModelError(f"{path} is a tagger, not a parser; use it with `arcwise tag apply`")
    with loading(path):
        pipeline = load_pipeline(component)
        Annotator(pipeline).check()
        return Model(pipeline, dict(component.meta["training"]))


@contextmanager
def loading(path: FilePath) -> Iterator[None]:
    """A file's checksum can be right while its contents make no sense."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, UsageError) as error:
        raise ModelError(f"{path} is not a model that this arcwise can use ({error}); retrain it") from error


def describe(component: storage.Component) -> dict[str, Any]:
    facts: dict[str, Any] = {"kind": component.kind} if component.kind in PARSERS else {}
    for name, value in component.meta.items():
        if name == "templates":
            facts["template lines"] = len(value)
        elif name not in (
            "on_root",
            "on_word",
            "scale",
            "usual_upos",
            "settings",
            "values",
            "classes",
            "outputs",
            "widths",
            "wildcards",
        ):
            facts[name] = _in_one_line(value)
    facts |= {name: array.size for name, array in component.arrays.items()}
    return facts | {name: describe(part) for name, part in component.parts.items()}


def _in_one_line(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _in_one_line(item) for name, item in value.items()}
    return " ".join(map(str, value)) if isinstance(value, list) else value
