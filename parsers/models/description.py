"""What `arcwise info` says of a model's stages."""

from collections.abc import Iterable
from typing import Any

from arcwise.pipeline import Step
from arcwise.syntax.guides import Guide
from arcwise.system.storage import Component

HIDDEN = {"on_root", "on_word", "scale", "usual_upos", "settings", "training", "values", "classes"}
HIDDEN |= {"outputs", "widths", "wildcards", "facts", "doubts", "lengths"}
HIDDEN |= {"config"}
NETWORK_PARTS = {"graph", "layers", "weights", "projections", "tags"}  # too many to list


def describe_steps(steps: Iterable[Step]) -> dict[str, Any]:
    return {step.name: _describe_step(step) for step in steps}


def _describe_step(step: Step) -> dict[str, Any]:
    stage = step.stage
    if isinstance(stage, Guide):
        return describe_steps(stage.steps) or {"kind": "a guide file"}
    columns = {"reads": stage.reads, "writes": stage.writes}
    facts = {name: " ".join(field.name for field in sorted(fields)) for name, fields in columns.items()}
    return {"kind": step.kind, **facts, **_describe(stage.component())}


def _describe(component: Component) -> dict[str, Any]:
    facts = {name: _in_one_line(value) for name, value in component.meta.items() if name not in HIDDEN}
    if facts.pop("templates", None):
        facts["template lines"] = len(component.meta["templates"])
    if "rules" in facts:
        facts["rules"] = len(component.meta["rules"])
    facts |= {name: array.size for name, array in component.arrays.items() if name not in HIDDEN}
    return facts | {name: _describe(part) for name, part in component.parts.items() if name not in NETWORK_PARTS}


def _in_one_line(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _in_one_line(item) for name, item in value.items()}
    return " ".join(map(str, value)) if isinstance(value, list) else value
