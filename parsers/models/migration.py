"""Brings the models of earlier formats into today's."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from arcwise.system.storage import Component

USUAL_NOVELTY = 0.3  # the share of new text's words that a small treebank lacks
UNUSED_DROPOUTS = ("column_dropout", "guide_dropout")


def migrate(component: Component) -> Component:
    """Format 1 held a tagger, or a parser with its tagger and guides as attachments."""
    if component.kind not in ("tagger", "pipeline"):
        return component
    _complete(component)
    steps = {"tagger": _tagger(component)} if component.kind == "tagger" else _steps(component)
    return Component("model", {"training": component.meta.get("training"), "version": "0.1.0"}, parts=steps)


def _steps(pipeline: Component) -> dict[str, Component]:
    parser, settings = pipeline.part("parser"), pipeline.get("settings", dict[str, Any])
    steps = {"tagger": _tagger(pipeline.parts["tagger"])} if "tagger" in pipeline.parts else {}
    n_files = 0
    for name in (f"guide{number + 1}" for number in range(min(parser.part("lexicon").get("n_guides", int), 99))):
        if name in pipeline.parts:
            guide = Component("guide", parts=_steps(pipeline.parts[name]))
        else:
            guide, n_files = Component("guide file", {"number": n_files}), n_files + 1
        steps[name] = _step("guide", {}, guide)
    kind = parser.kind
    if "network" in parser.parts:
        kind += "-neural" if parser.parts["network"].part("encoder").kind == "bilstm" else "-transformer"
        from arcwise.neural.migration import AFFIXES, migrate_parser

        migrate_parser(parser)
        if isinstance(settings.get("network"), dict):
            settings = settings | {"network": {"affixes": AFFIXES, **settings["network"]}}
    if kind == "mst-transformer":
        settings = _without(settings, *UNUSED_DROPOUTS, "word_dropout")
    return steps | {"parser": _step(kind, settings, parser)}


def _tagger(tagger: Component) -> Component:
    settings = _without(tagger.parts.get("first", tagger).get("settings", dict[str, Any]), *UNUSED_DROPOUTS)
    settings |= {name: _without(part, "guided") for name, part in settings.items() if isinstance(part, dict)}
    for single in [own for own in tagger.parts.values() if own.kind == "tagger"] or [tagger]:
        _arrange_passes(single)
    return _step("tagger", settings, tagger)


def _arrange_passes(tagger: Component) -> None:
    """The ambiguity classes belong to the first pass, and lemmas are no longer the last one."""
    passes = [name for name in tagger.parts if name.startswith("stage")]
    for name in passes:
        tagger.parts[name].meta["items"] = []
    tagger.part("stage1").parts["ambiguity"] = tagger.part("ambiguity")
    if "dictionary" in tagger.parts:
        parts = {"rules": tagger.parts.pop(passes[-1]), "dictionary": tagger.parts.pop("dictionary")}
        tagger.parts["lemmas"] = Component("listed", parts=parts)


def _step(kind: str, settings: dict[str, Any], stage: Component) -> Component:
    return Component(kind, {"settings": settings}, parts={"stage": stage})


def _without(settings: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key not in keys}


def _complete(component: Component) -> None:
    """A lexicon knew of its training data only which columns most words had."""
    if component.kind == "lexicon":
        component.meta["tags"] = {"upos": [], "xpos": []} | component.get("tags", dict[str, list[str]])
        component.meta.setdefault("shares", dict.fromkeys(component.get("filled", list[str]), 0.5))
        knows_words = component.array("vocabulary", np.uint32, None).any()
        component.meta.setdefault("novelty", {"form": USUAL_NOVELTY} if knows_words else {})
    for part in component.parts.values():
        _complete(part)
