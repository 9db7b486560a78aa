"""What every part of a model is, and the one function that runs a list of them."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, TypedDict

from arcwise.errors import UsageError
from arcwise.pipeline.doc import Doc
from arcwise.system.storage import Component
from arcwise.treebank import Batch, Field, Parse
from arcwise.treebank.prose import Tokenizing

MOST_TREES = 1000
CPU = "cpu"
ONLY_TAGS = "only tags"  # marks the component of what `Stage.as_tagger` gives


class ParseOptions(TypedDict, total=False):
    """The fields of `Request` that users set."""

    skip_invalid: bool
    keep_deps: bool
    keep_arcs: bool
    retag: bool
    offsets: bool
    confidence: bool
    k_best: int | None
    device: str


@dataclass(frozen=True)
class Request:
    skip_invalid: bool = False
    keep_deps: bool = False
    keep_arcs: bool = False
    retag: bool = False
    offsets: bool = False
    confidence: bool = False
    k_best: int | None = None
    device: str = CPU  # for networks
    arcs_from: Batch | None = None  # the arcs to keep, if they are not the document's own
    guide_parses: Sequence[Parse] = ()  # for the guides that are files

    def __post_init__(self) -> None:
        if self.k_best is not None and not (isinstance(self.k_best, int) and 1 <= self.k_best <= MOST_TREES):
            raise UsageError(f"--k-best takes a number from 1 to {MOST_TREES}")


PLAIN = Request()
# For held-out and dev data: a rare tag may be in one fold alone, and a tagger is to be judged without the gold tags.
AFRESH = Request(skip_invalid=True, retag=True)


class Stage(ABC):
    abilities: ClassVar[Collection[str]] = ()  # the fields of `Request` that it can serve

    @property
    @abstractmethod
    def reads(self) -> Collection[Field]: ...

    @property
    @abstractmethod
    def writes(self) -> Collection[Field]: ...

    @abstractmethod
    def apply(self, doc: Doc, request: Request) -> Doc:
        """Safe to call from several threads at once."""

    @abstractmethod
    def component(self) -> Component: ...

    def as_tagger(self) -> Stage | None:
        """Of a parser that also tags, a stage that does nothing else."""
        return None

    def complaints(self, counts: Counter[str], columns: Collection[Field]) -> Mapping[str, str]:
        """By topic, what is amiss in some columns of a file, from the sum of its documents' counts."""
        return {}


class Step(NamedTuple):
    """A stage in its place in a model."""

    name: str  # as `--set` and `info` have it
    kind: str  # in the registry
    settings: dict[str, Any]
    stage: Stage


def check_abilities(stages: Iterable[Stage], request: Request) -> None:
    offered = {ability for stage in stages for ability in stage.abilities}
    if request.retag and "retag" not in offered:
        raise UsageError("--retag needs a model that has a tagger; train one with --tagger")
    if request.device != CPU and "device" not in offered:
        raise UsageError("--device is for neural models; this one is linear, and runs on the CPU")
    if (request.confidence or request.k_best or request.keep_arcs) and "confidence" not in offered:
        raise UsageError(
            "--confidence, --k-best and --keep-arcs need a graph parser; train one with `arcwise mst train`"
        )


def run(stages: Iterable[Stage], doc: Doc, request: Request = PLAIN) -> Doc:
    for stage in stages:
        doc = stage.apply(doc, request)
    if doc.faults and not request.skip_invalid:
        raise doc.faults[min(doc.faults)]
    return doc


def stages_of(steps: Iterable[Step]) -> list[Stage]:
    return [step.stage for step in steps]


def can_tag(stages: Iterable[Stage]) -> bool:
    return any("retag" in stage.abilities for stage in stages)


def tokenizer_of(stages: Iterable[Stage]) -> Tokenizing | None:
    return next((stage for stage in stages if isinstance(stage, Tokenizing)), None)


def store_steps(kind: str, steps: Iterable[Step]) -> Component:
    return Component(
        kind,
        parts={
            step.name: Component(step.kind, {"settings": step.settings}, parts={"stage": step.stage.component()})
            for step in steps
        },
    )
