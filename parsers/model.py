"""A trained parser with the record of its training: what users save, load and parse with."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Unpack

from arcwise import storage
from arcwise.errors import ModelError, UsageError
from arcwise.parsing import Annotator, ParseOptions
from arcwise.pipeline import Pipeline, load_pipeline
from arcwise.progress import SILENT, Progress
from arcwise.registry import PARSERS
from arcwise.threads import ordered_map, usable_cpus
from arcwise.treebank import ReadOptions
from arcwise.treebank.formats import FormatName, open_treebank
from arcwise.treebank.reader import Sources, map_batches, map_text

FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class Model:
    pipeline: Pipeline
    training: dict[str, Any]  # the size of the data, and the seed

    @property
    def kind(self) -> str:
        return "stack" if self.pipeline.guides else self.pipeline.kind

    @property
    def settings(self) -> dict[str, Any]:
        """The complete settings of the parser; in a stack, of its base."""
        return self.pipeline.settings

    def parse(
        self,
        text: str,
        *,
        input_format: FormatName = "conllu",
        threads: int | None = None,
        **options: Unpack[ParseOptions],
    ) -> str:
        """Parses CoNLL-U or CoNLL-X text, and returns it with HEAD and DEPREL filled in."""
        self._check_guide_files(0)
        annotator = Annotator(self.pipeline, **options)
        results = map_text(
            text,
            annotator.annotate,
            ReadOptions(skip_invalid=annotator.skip_invalid, format=input_format),
            threads=threads,
        )
        return b"".join(annotator.report(results, SILENT)).decode()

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
        progress: Progress = SILENT,
        **options: Unpack[ParseOptions],
    ) -> None:
        """Streams files ("-" is standard input) to `output`, or to standard output.

        Unless told otherwise, the output has the input's encoding and keeps its CoNLL layout.
        """
        check_output(output)
        self._check_guide_files(len(guide_files))
        annotator = Annotator(self.pipeline, **options)
        reading = ReadOptions(encoding, annotator.skip_invalid, input_format)
        threads = threads or usable_cpus()
        with open_treebank(output, output_format, output_encoding or encoding, progress) as write:
            if guide_files:
                from arcwise.treebank.aligned import read_aligned

                aligned = read_aligned([inputs, *guide_files], reading)
                results = ordered_map(lambda batches: annotator.annotate(*batches), aligned, threads=threads)
            else:
                results = map_batches(inputs, annotator.annotate, reading, threads=threads)
            for text in annotator.report(results, progress):
                write(text)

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


def check_output(output: FilePath | None) -> None:
    if output is not None and storage.is_model(output):
        raise UsageError(f"{output} is a model, and writing there would replace it; choose another output")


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
