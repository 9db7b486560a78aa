"""The stages of a stack whose trees another parser reads."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from arcwise.pipeline import Doc
from arcwise.pipeline.stage import Request, Stage, Step, run, stages_of, store_steps
from arcwise.system.storage import Component
from arcwise.treebank import Field


@dataclass(frozen=True)
class Guide(Stage):
    steps: Sequence[Step]

    @property
    def abilities(self) -> Collection[str]:  # type: ignore[override]
        return {"device"} & {ability for step in self.steps for ability in step.stage.abilities}

    @property
    def reads(self) -> Collection[Field]:
        return {field for step in self.steps for field in step.stage.reads}

    @property
    def writes(self) -> Collection[Field]:
        return ()

    def apply(self, doc: Doc, request: Request) -> Doc:
        own = run(stages_of(self.steps), doc, Request(skip_invalid=True, device=request.device))
        if own.parse is None:
            raise ValueError("a guide holds no parser")
        return replace(doc, guides=(*doc.guides, own.parse), faults=own.faults)

    def component(self) -> Component:
        return store_steps("guide", self.steps)


@dataclass(frozen=True)
class GuideFile(Guide):
    """Stands for a program whose trees come with the input."""

    number: int = 0  # among the files

    def apply(self, doc: Doc, request: Request) -> Doc:
        return replace(doc, guides=(*doc.guides, request.guide_parses[self.number]))

    def component(self) -> Component:
        return Component("guide file", {"number": self.number})
