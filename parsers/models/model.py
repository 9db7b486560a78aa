"""A list of stages with the record of their training: what users save, load and parse with."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Unpack, cast

import arcwise
from arcwise.errors import ModelError, UsageError
from arcwise.models.migration import migrate
from arcwise.models.registry import KINDS, load_steps
from arcwise.models.streaming import Annotator, Text
from arcwise.pipeline import Doc
from arcwise.pipeline.stage import ParseOptions, Request, Stage, Step, stages_of, store_steps
from arcwise.progress import WARNINGS, Progress
from arcwise.system import storage
from arcwise.system.files import FilePath
from arcwise.system.threads import Workers
from arcwise.treebank import ColumnNames, Field, FormatName, Sources

if TYPE_CHECKING:
    from arcwise.treebank.shards import Shard


@dataclass(frozen=True, repr=False)
class Model:
    steps: Sequence[Step]
    training: dict[str, Any] = field(default_factory=dict)  # the data, the seed and the dev scores
    version: str = arcwise.__version__  # of the arcwise that trained it

    @property
    def stages(self) -> list[Stage]:
        return stages_of(self.steps)

    @property
    def kind(self) -> str:
        """The command that trains it."""
        return "stack" if any(step.kind == "guide" for step in self.steps) else KINDS[self.steps[-1].kind].command

    @property
    def settings(self) -> dict[str, Any]:
        """The complete settings of the last stage, and under their names those of the others but for guides."""
        *earlier, last = self.steps
        return last.settings | {step.name: step.settings for step in earlier if step.kind != "guide"}

    def __iter__(self) -> Iterator[Stage]:
        return iter(self.stages)

    def step(self, name: str) -> Step | None:
        return next((step for step in self.steps if step.name == name), None)

    def __call__(
        self,
        text: Text,
        *,
        format: FormatName | None = None,
        columns: ColumnNames | None = None,
        threads: int | None = None,
        progress: Progress = WARNINGS,
        **options: Unpack[ParseOptions],
    ) -> Doc:
        """Annotates a string of prose or CoNLL, a list of sentences that are lists of words, or a `Doc`."""
        return Annotator(self, Request(**options), format, threads, progress, columns=columns).annotate(text)

    def pipe(
        self,
        texts: Iterable[Text],
        *,
        format: FormatName | None = None,
        columns: ColumnNames | None = None,
        threads: int | None = None,
        progress: Progress = WARNINGS,
        **options: Unpack[ParseOptions],
    ) -> Iterator[Doc]:
        """A `Doc` for each text, in order. It reads ahead, to annotate many at once."""
        return Annotator(self, Request(**options), format, threads, progress, columns=columns).annotate_each(texts)

    def parse(
        self,
        text: str,
        *,
        input_format: FormatName | None = None,
        columns: ColumnNames | None = None,
        threads: int | None = None,
        progress: Progress = WARNINGS,
        **options: Unpack[ParseOptions],
    ) -> str:
        """As calling the model, for text in return: CoNLL-U, or the columns that came in."""
        annotator = Annotator(self, Request(**options), input_format, threads, progress, columns=columns)
        return annotator.annotate_as_text(text).decode(errors="replace")

    def parse_files(
        self,
        inputs: Sources,
        output: FilePath | None = None,
        *,
        threads: int | None = None,
        encoding: str = "utf-8",
        output_encoding: str | None = None,
        input_format: FormatName | None = None,
        columns: ColumnNames | None = None,
        output_format: FormatName | None = None,
        guide_files: Sequence[Sources] = (),
        shard: "Shard | None" = None,  # noqa: UP037  (`inspect.signature` would look for the name)
        cluster: Workers | None = None,
        progress: Progress = WARNINGS,
        **options: Unpack[ParseOptions],
    ) -> None:
        """Streams files ("-" is standard input) to `output`, or to standard output.

        Unless told otherwise, the output has the input's encoding and keeps its columns.
        The outputs of all shards, in order, are the output of one run. `cluster` comes from `open_cluster`.
        """
        annotator = Annotator(self, Request(**options), input_format, threads, progress, encoding, cluster, columns)
        annotator.annotate_files(inputs, output, output_format, output_encoding, guide_files, shard)

    def tag(self, text: str, **options: Any) -> str:
        return self.up_to("tagger").parse(text, **options)

    def tag_files(self, inputs: Sources, output: FilePath | None = None, **options: Any) -> None:
        self.up_to("tagger").parse_files(inputs, output, **options)

    def up_to(self, name: str) -> Model:
        """The stages as far as this one."""
        names = [step.name for step in self.steps]
        if name == "tagger" and name not in names and (tagger := self.steps[-1].stage.as_tagger()):
            return replace(self, steps=[*self.steps[:-1], self.steps[-1]._replace(name=name, stage=tagger)])
        if name not in names:
            raise ModelError(f"the model holds no {name}; train one alone, or a parser with --{name}")
        return replace(self, steps=self.steps[: names.index(name) + 1])

    def keeping(self, whole: Iterable[str] = (), abbreviations: Iterable[str] = ()) -> Model:
        """This model, whose tokenizer also leaves these tokens whole. No sentence ends after an abbreviation."""
        *_, step = self.up_to("tokenizer").steps
        lists = {
            name: [*step.settings[name], *filter(None, map(str.strip, [own] if isinstance(own, str) else own))]
            for name, own in (("keep", whole), ("abbreviations", abbreviations))
        }
        changed = step._replace(settings=step.settings | lists, stage=replace(cast(Any, step.stage), **lists))
        return replace(self, steps=[changed if own is step else own for own in self.steps])

    def component(self) -> storage.Component:
        return replace(store_steps("model", self.steps), meta={"version": self.version, "training": self.training})

    def save(self, path: FilePath) -> None:
        storage.save(self.component(), path)

    def digest(self) -> str:
        """Of the stages alone, without the record of their training."""
        return store_steps("model", self.steps).digest()

    def describe(self) -> dict[str, Any]:
        from arcwise.models.description import describe_steps

        facts = {"model": self.kind, "version": self.version, "digest": self.digest(), "training": self.training}
        return facts | {"stages": [step.name for step in self.steps], **describe_steps(self.steps)}

    def __repr__(self) -> str:
        return f"<Model: {', '.join(step.name if step.kind == 'guide' else step.kind for step in self.steps)}>"

    def to_bytes(self) -> bytes:
        return storage.to_bytes(self.component())

    def __reduce__(self) -> tuple[Any, ...]:
        """Stages hold C structures, so they travel in the file format."""
        return from_bytes, (self.to_bytes(),)


def from_bytes(data: bytes) -> Model:
    return _assemble(storage.from_bytes(data))


def _assemble(component: storage.Component) -> Model:
    return Model(load_steps(component), component.get("training", dict[str, Any]), component.get("version", str))


def load(path: FilePath) -> Model:
    component = storage.read(path)
    try:
        model = _assemble(migrate(component))
        if model.steps[-1].kind == "guide":
            raise ValueError("a guide has no parser to guide")
        Annotator(model).try_out()
    except (ValueError, UsageError) as error:  # the second from templates
        raise ModelError(f"{path} is not a model that this arcwise can use ({error}); retrain it") from error
    return model


def load_tagger(path: FilePath) -> Model:
    """A tagger, or the one inside a parser's model."""
    return load(path).up_to("tagger")


def load_parser(path: FilePath) -> Model:
    model = load(path)
    if Field.HEAD not in model.stages[-1].writes:
        name = model.steps[-1].name
        raise ModelError(f"{path} is a {name}, not a parser; use it with `arcwise {model.kind} apply`")
    return model
