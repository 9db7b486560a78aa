"""YAML as arcwise reads and writes it: PyYAML's safe subset, without two of its traps."""

import re
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import yaml

from arcwise.errors import UsageError
from arcwise.system.escapes import visible, visible_document

if TYPE_CHECKING or not yaml.__with_libyaml__:
    from yaml import SafeLoader
else:
    from yaml import CSafeLoader as SafeLoader


class _Loader(SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        """Refuses a repeated key, of which PyYAML would silently keep the last."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"'{key.value}' is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


class _Dumper(yaml.SafeDumper):
    """Quotes the strings that `_Loader` would take for numbers."""


def _represent_text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    """Only between double quotes can a character that would act on a terminal be spelled out."""
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, None if visible(text) == text else '"')


_Dumper.add_representer(str, _represent_text)

# YAML 1.1 takes `1e-3` for a string: it wants a dot, and a sign in the exponent.
yaml.add_implicit_resolver(
    "tag:yaml.org,2002:float",
    re.compile(r"^[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"),
    list("-+.0123456789"),
    _Loader,
    _Dumper,
)


def load(text: bytes, origin: str) -> Any:
    """The document in `text`; errors name `origin` and the line."""
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        cause = ", ".join(filter(None, [error.context, error.problem]))
        remedy = "; indent with spaces, not tabs" if re.search(rb"(?m)^ *\t", text) else ""
        raise UsageError(f"{origin}{line}: bad YAML: {cause}{remedy}") from None
    except yaml.YAMLError:
        raise UsageError(f"{origin} is not UTF-8 text; save it as UTF-8") from None
    except ValueError as error:  # such as a date that does not exist
        raise UsageError(f"{origin}: bad YAML: {error}") from None


def dump(values: Any) -> str:
    return visible_document(yaml.dump(values, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120))
