"""The settings that `tune` may change, and their ranges.

Those that trade speed for accuracy, such as the beam and the order, stay as the chosen preset has them.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from arcwise.features.templates import include_sets
from arcwise.malt.systems import SYSTEMS
from arcwise.system.config import feature_sets

type Space = dict[str, Sequence[Any]]  # by dotted key, with the parser's own value first
type Choice = Mapping[str, Any]

WITHOUT, WITH = "without ", "with "
ATTRIBUTES = ("lemma", "xpos", "feats")  # each is a group: the features that read it
ADDED = {  # by kind of parser, group and part
    "malt": {
        "affixes": {"moves": "affix-moves", "labels": "affix-arcs"},
        "classic": {"moves": "classic-moves"},
    },
    "mst": {
        "affixes": {"arcs": "affix-arcs", "labels": "affix-arcs"},
        "classic": {"arcs": "classic-arcs"},
    },
}
FEATURE_PARTS = {"malt": ("moves", "labels"), "mst": ("arcs", "siblings", "grandparents", "labels")}
FEWEST_EPOCHS = 16
DROPOUTS = (0.05, 0.15, 0.3, 0.4, 0.5)
TRIED_SYSTEMS = ("arc-eager", "arc-hybrid", "arc-hybrid-swap", "arc-standard", "swap-lazy", "covington", "2-planar")


def space_of(kind: str, settings: Mapping[str, Any]) -> Space:
    def value_of(key: str) -> Any:
        part, _, name = key.rpartition(".")
        return (settings[part] if part else settings)[name]

    def scaled(key: str, *factors: float) -> dict[str, list[Any]]:
        return {key: [type(value := value_of(key))(round(value * factor, 6)) for factor in factors]}

    options: dict[str, Sequence[Any]] = {
        "word_dropout": (0.25, 1.0, 3.0),
        "labels.dropout": DROPOUTS[:4],
        **scaled("labels.margin", 0.5, 2),
        "epochs": (max(settings["epochs"], FEWEST_EPOCHS) * 3 // 2,),
    }
    if kind == "malt":
        options |= {"direction": ("left-to-right", "right-to-left"), "moves.dropout": DROPOUTS}
        options |= scaled("moves.margin", 0.5, 2, 4)
        if settings["allow_shift"] and not settings["allow_reduce"]:  # these tie the parser to its system
            options["system"] = TRIED_SYSTEMS
        options["projectivize"] = ("auto", "baseline", "head+path")
    else:
        options |= {f"{part}.dropout": DROPOUTS for part in FEATURE_PARTS[kind][: 3 if settings["order"] > 1 else 1]}
        options |= scaled("largest_step", 0.25, 0.5, 2) | scaled("pruner.threshold", 1.3)
    space: Space = {key: list(dict.fromkeys([value_of(key), *values])) for key, values in options.items()}
    groups = [*(WITHOUT + name for name in ATTRIBUTES), *(WITH + name for name in ADDED[kind])]
    return space | dict.fromkeys(groups, (False, True))


def changes_of(choice: Choice, space: Space, kind: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """By dotted key, what makes the parser's settings those of the choice."""
    changes = {key: value for key, value in choice.items() if value != space[key][0]}
    dropped = [name for name in ATTRIBUTES if changes.pop(WITHOUT + name, False)]
    added = [sets for name, sets in ADDED[kind].items() if changes.pop(WITH + name, False)]
    for part in FEATURE_PARTS[kind]:
        features = named = _named(settings[part]["features"], settings["system"] if part == "moves" else None)
        features = [*features, *(sets[part] for sets in added if part in sets)]
        if dropped:
            features = [rest for name in features for rest in _without(name, dropped)]
        if features != named or (part == "moves" and "system" in changes):
            changes[f"{part}.features"] = features
    return changes


@cache
def _built_in_sets() -> dict[str, list[str]]:
    return {name: include_sets([name]) for name in feature_sets()}


def _named(templates: list[str], system: str | None) -> list[str]:
    """Spelled-out templates, with names for the built-in sets that they start with and `auto` for the system's."""
    sets = _built_in_sets()
    if system:
        sets = {"auto": include_sets(SYSTEMS[system].features), **sets}
    names = []
    while templates:
        fitting = [name for name, own in sets.items() if own and templates[: len(own)] == own]
        name = max(fitting, key=lambda name: len(sets[name]), default=None)
        names.append(name or templates[0])
        templates = templates[len(sets[name]) if name else 1 :]
    return names + ["auto"] * bool(system and not sets["auto"])


def _without(item: str, attributes: Sequence[str]) -> list[str]:
    """A set or a template, less its features that read one of the attributes."""
    if item == "auto":
        return [item]
    reads, whole, kept = re.compile(rf"\.({'|'.join(attributes)})\b").search, include_sets([item]), []
    for template in whole:
        slots = ["|".join(atom for atom in slot.split("|") if not reads(atom)) for slot in template.split()]
        kept += [" ".join(slots)] * all(slots)
    return [item] if kept == whole else kept
