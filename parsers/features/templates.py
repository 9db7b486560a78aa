"""Template text: named sets, alternatives and wildcards become plain lists of atoms."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator

from arcwise.errors import UsageError

MOST_TEMPLATES = 4096
MOST_PARTS = 10  # that `:split` looks at

_SET_NAME = re.compile(r"[\w-]+")
_PADDING = re.compile(r"\s*([,|])\s*|(\()\s+|\s+(\))")
_ANY_PART = re.compile(r":split(?![#\w])")
_ANY_TAG = re.compile(r"(between\([^,]*,[^,]*,)\*\)")


def include_sets(features: Iterable[str]) -> list[str]:
    """Replaces each name of a built-in feature set by its templates."""
    from arcwise.system.config import feature_sets, read_yaml, suggest

    sets = feature_sets()
    templates = []
    for item in features:
        if not _SET_NAME.fullmatch(item):
            templates.append(item)
        elif item in sets:
            templates += include_sets(read_yaml(sets[item]))
        else:
            raise UsageError(f"there is no feature set '{item}'; {suggest(item, sets)}")
    return templates


def expand(templates: Iterable[str], n_attributes: int, n_tags: int) -> list[tuple[str, ...]]:
    """Every combination of `a|b` alternatives, and of the wildcards: `[*]`, `between(…,*)` and `:split`."""
    expanded: dict[tuple[str, ...], None] = {}
    for template in templates:
        choices = [atom.split("|") for atom in _PADDING.sub(r"\1\2\3", template).split()]
        if not choices:
            raise UsageError("a feature template is empty")
        if all("" in own for own in choices):
            raise UsageError(f"feature template '{template}': a | needs a value on each side")
        if math.prod(map(len, choices)) <= MOST_TEMPLATES:
            for atoms in itertools.product(*choices):
                expanded |= dict.fromkeys(_fill_wildcards(" ".join(atoms), n_attributes, n_tags))
            if len(expanded) <= MOST_TEMPLATES:
                continue
        raise UsageError(f"the features expand to more than {MOST_TEMPLATES} templates at '{template}'")
    return list(expanded)


def _fill_wildcards(template: str, n_attributes: int, n_tags: int) -> Iterator[tuple[str, ...]]:
    """Wildcards become numbers (`#0`), since names and tags may hold any character."""
    for attribute in range(n_attributes if "[*]" in template else 1):
        text = template.replace("[*]", f"[#{attribute}]")
        for tag in range(n_tags if _ANY_TAG.search(text) else 1):
            tagged = _ANY_TAG.sub(rf"\g<1>#{tag})", text)
            for part in range(MOST_PARTS if _ANY_PART.search(tagged) else 1):
                yield tuple(_ANY_PART.sub(f":split#{part}", tagged).split())
