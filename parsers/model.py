"""A trained parser with the record of its training: what users save, load and parse with."""

import os
from dataclasses import dataclass
from typing import Any, Unpack

from arcwise import storage
from arcwise.errors import ModelError, UsageError
from arcwise.parser import Parser
from arcwise.parsing import Annotator, ParseOptions
from arcwise.progress import SILENT, Progress
from arcwise.registry import load_parser
from arcwise.threads import usable_cpus
from arcwise.treebank import ReadOptions
from arcwise.treebank.formats import FormatName, open_treebank
from arcwise.treebank.reader import Sources, map_batches, map_text

Path = str | os.PathLike[str]


@dataclass(frozen=True)
class Model:
    kind: str
    parser: Parser
    settings: dict[str, Any]  # complete, as `train -c` takes them
    training: dict[str, Any]  # the size of the data, and the seed

    def parse(self, text: str, *, threads: int | None = None, **options: Unpack[ParseOptions]) -> str:
        """Parses CoNLL-U or CoNLL-X text, and returns it with HEAD and DEPREL filled in."""
        annotator = Annotator(self.parser, **options)
        results = map_text(text, annotator.annotate, ReadOptions(skip_invalid=annotator.skip_invalid), threads=threads)
        return b"".join(annotator.report(results, SILENT)).decode()

    def parse_files(
        self,
        inputs: Sources,
        output: Path | None = None,
        *,
        threads: int | None = None,
        encoding: str = "utf-8",
        output_encoding: str | None = None,
        input_format: FormatName = "conllu",
        output_format: FormatName | None = None,
        progress: Progress = SILENT,
        **options: Unpack[ParseOptions],
    ) -> None:
        """Streams files ("-" is standard input) to `output`, or to standard output.

        Unless told otherwise, the output has the input's encoding and keeps its CoNLL layout.
        """
        if output is not None and storage.is_model(output):
            raise UsageError(f"{output} is a model, and parsing would replace it; choose another output")
        annotator = Annotator(self.parser, **options)
        reading = ReadOptions(encoding, annotator.skip_invalid, input_format)
        with open_treebank(output, output_format, output_encoding or encoding, progress) as write:
            results = map_batches(inputs, annotator.annotate, reading, threads=threads or usable_cpus())
            for text in annotator.report(results, progress):
                write(text)

    def save(self, path: Path) -> None:
        meta = {"settings": self.settings, "training": self.training}
        storage.save(storage.Component("model", meta, parts={"parser": self.parser.component()}), path)

    def describe(self) -> dict[str, Any]:
        return {"parser": self.kind, "training": self.training, **_describe(self.parser.component())}


def load(path: Path) -> Model:
    component = storage.read(path)
    try:
        parser = load_parser(component.parts["parser"])
        Annotator(parser)  # checks that the parts fit together
        return Model(component.parts["parser"].kind, parser, component.meta["settings"], component.meta["training"])
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, UsageError) as error:
        raise ModelError(f"{path} is not a model that this arcwise can use ({error}); retrain it") from error


def _describe(component: storage.Component) -> dict[str, Any]:
    facts: dict[str, Any] = {}
    for name, value in component.meta.items():
        if name == "templates":
            facts["template lines"] = len(value)
        elif name not in ("on_root", "on_word", "scale", "usual_upos"):
            facts[name] = _in_one_line(value)
    facts |= {name: array.size for name, array in component.arrays.items()}
    return facts | {name: _describe(part) for name, part in component.parts.items()}


def _in_one_line(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _in_one_line(item) for name, item in value.items()}
    return " ".join(map(str, value)) if isinstance(value, list) else value
