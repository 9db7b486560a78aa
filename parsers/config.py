"""Settings: presets and users' YAML files, with overrides, checked against a parser's schema.

PyYAML is imported only when a file is read, since parsing needs none.
"""

import difflib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import inspect

from arcwise import configs
from arcwise.errors import UsageError

CONFIGS = Path(configs.__file__).parent
FEATURES = CONFIGS / "features"
DEFAULT_PRESET = "default"
TAGGER = "tagger"  # the key of a parser's settings that holds its tagger's
FAMILIES = {"encoder": "transformer", "network": "neural"}  # a setting that only one preset and its kin have

S = TypeVar("S", bound=msgspec.Struct)


class Preset(NamedTuple):
    parser: str
    name: str
    description: str


class _Layer(NamedTuple):
    """Some settings, and the file or option that a message about them should name."""

    origin: str
    values: dict[str, Any]


def suggest(word: object, choices: Iterable[str]) -> str:
    """The end of a message about an unknown `word`: the nearest choice, and all of them if they are few."""
    by_lower = {choice.lower(): choice for choice in choices}
    nearest = difflib.get_close_matches(str(word).lower(), by_lower, n=1, cutoff=0.5)
    hints = [f"did you mean '{by_lower[match]}'?" for match in nearest]
    if 0 < len(by_lower) <= 20:
        hints.append(f"{'The' if nearest else 'the'} choices are {', '.join(by_lower.values())}")
    return " ".join(hints) or "nothing has a name like it"


def read_yaml(path: str | os.PathLike[str]) -> Any:
    """The one document in a YAML file, or None if the file is empty."""
    from arcwise import yaml_text

    try:
        return yaml_text.load(Path(path).read_bytes(), os.fspath(path))
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error


def to_yaml(settings: msgspec.Struct | Mapping[str, Any]) -> str:
    """Every setting, as a file that `resolve` reads back to the same values."""
    from arcwise import yaml_text

    return yaml_text.dump(msgspec.json.decode(msgspec.json.encode(settings)))


def list_presets() -> list[Preset]:
    """The presets of every parser, by parser and name."""
    return [
        Preset(path.parent.name, path.stem, _read_settings(path).get("description", ""))
        for path in sorted(CONFIGS.glob("*/*.yaml"))
        if path.parent != FEATURES
    ]


def feature_sets() -> dict[str, Path]:
    """The built-in feature sets by name."""
    return {path.stem: path for path in sorted(FEATURES.glob("*.yaml"))}


def resolve(
    parser: str,
    schema: type[S],
    config: str | Path | Mapping[str, Any] | None = None,
    overrides: Sequence[str] | Mapping[str, Any] = (),
) -> S:
    """The settings of a preset, a YAML file or a model, with `overrides` on top.

    An override is a "KEY=VALUE" string with a YAML value, or an item of a mapping. Dots in a key reach nested settings.
    """
    layers = [*_layers(parser, config), *_override_layers(overrides)]
    return _resolve(parser, schema, [_Layer(origin, _without(values, TAGGER)) for origin, values in layers])


def resolve_section(
    parser: str,
    schema: type[S],
    config: str | Path | Mapping[str, Any] | None,
    overrides: Sequence[str] | Mapping[str, Any],
    base: bool | str | Path,
) -> S | None:
    """The tagger's settings: those under `tagger`, on top of `base`. None if nothing asks for a tagger."""
    own: list[_Layer] | None = _file_layers("tag", None if base is True else base) if base else None
    for origin, values in (*_layers(parser, config), *_override_layers(overrides)):
        section = values.get(TAGGER, own is not None)
        if not isinstance(section, dict | bool | None):
            raise UsageError(f"{origin}: `{TAGGER}` takes the tagger's settings, true or false")
        own = None if section in (False, None) else own or _file_layers("tag", None)
        if own and isinstance(section, dict):
            own.append(_Layer(origin, section))
    return None if own is None else _resolve("tag", schema, own, TAGGER)


def _without(values: dict[str, Any], key: str) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name != key}


def _resolve(parser: str, schema: type[S], layers: Sequence[_Layer], key: str = "") -> S:
    expected = inspect.type_info(schema)
    merged: dict[str, Any] = {}
    for origin, values in layers:
        try:
            merged = _merge(merged, _check(values, expected, key))
        except UsageError as error:
            raise UsageError(f"{origin}: {error}") from None
    try:
        return msgspec.convert(merged, schema)
    except msgspec.ValidationError as error:
        raise UsageError(f"bad settings for {parser}: {str(error).replace('`$.', '`')}") from None


def preset_family(parser: str, config: str | Path | Mapping[str, Any] | None) -> str:
    """The preset whose settings `config` has: the default one, or a neural one."""
    return _family(_layers(parser, config)[0].values)


def _family(values: Mapping[str, Any]) -> str:
    return next((preset for key, preset in FAMILIES.items() if key in values), DEFAULT_PRESET)


def _layers(parser: str, config: str | Path | Mapping[str, Any] | None) -> list[_Layer]:
    if isinstance(config, Mapping):
        # The preset gives the settings that did not exist when the model was saved.
        return [*_file_layers(parser, _family(config)), _Layer("the stored settings", dict(config))]
    return _file_layers(parser, config)


def _locate(parser: str, config: str | Path, folder: Path) -> Path:
    """The file of a preset, or a user's file, which is looked for in `folder`."""
    presets = {path.stem: path for path in sorted((CONFIGS / parser).glob("*.yaml"))}
    if isinstance(config, str):
        if config in presets:
            return presets[config]
        if not (config.lower().endswith((".yaml", ".yml")) or os.sep in config or (folder / config).is_file()):
            raise UsageError(f"{parser} has no preset '{config}'; {suggest(config, presets)}, or a FILE.yaml")
    return folder / os.path.expanduser(config)


def _read_settings(path: Path) -> dict[str, Any]:
    values = read_yaml(path)
    if not isinstance(values, dict | None):
        raise UsageError(f"{path}: expected lines of the form `key: value`; `arcwise config` prints examples")
    return values or {}


def _file_layers(parser: str, config: str | Path | None) -> list[_Layer]:
    """The chain of files that ends in `config`, the one that extends no other first."""
    chain: dict[str, _Layer] = {}
    path = _locate(parser, config or DEFAULT_PRESET, Path())
    while (identity := os.path.realpath(path)) not in chain:
        values = _read_settings(path)
        values.pop("description", None)
        base = values.pop("extends", None if path.parent == CONFIGS / parser else _family(values))
        chain[identity] = _Layer(str(path), values)
        if base is None:
            return list(reversed(chain.values()))
        if not isinstance(base, str):
            raise UsageError(f"{path}: `extends` takes one preset or FILE.yaml")
        try:
            path = _locate(parser, base, path.parent)
        except UsageError as error:
            raise UsageError(f"{path}: {error}") from None
    circle = " -> ".join([*(layer.origin for layer in chain.values()), str(path)])
    raise UsageError(f"these files extend each other in a circle: {circle}")


def _override_layers(overrides: Sequence[str] | Mapping[str, Any]) -> Iterator[_Layer]:
    from arcwise import yaml_text

    if isinstance(overrides, Mapping):
        yield from (_Layer("settings", _nest(key, value)) for key, value in overrides.items())
        return
    for override in [overrides] if isinstance(overrides, str) else overrides:
        origin = f"--set {override}"
        key, equals, text = override.partition("=")
        if not (key.strip() and equals and text.strip()):
            raise UsageError(f"{origin}: expected KEY=VALUE")
        yield _Layer(origin, _nest(key.strip(), yaml_text.load(os.fsencode(text), origin)))


def _nest(dotted_key: str, value: Any) -> dict[str, Any]:
    key, _, rest = dotted_key.partition(".")
    return {key: _nest(rest, value) if rest else value}


def _merge(base: Any, update: Any) -> Any:
    """Mappings merge key by key; anything else is replaced."""
    if isinstance(base, dict) and isinstance(update, dict):
        return base | {key: _merge(base.get(key), value) for key, value in update.items()}
    return update


def _check(value: Any, expected: inspect.Type, key: str) -> Any:
    """Refuses unknown keys and choices, which msgspec would too, but without a suggestion.

    Returns `value`, spelled as a choice where YAML read that choice (`true`, `2`) as something else.
    """
    options = list(_alternatives(expected))
    if isinstance(value, Mapping):
        structs = [option for option in options if isinstance(option, inspect.StructType)]
        return _check_fields(value, structs[0], key) if len(structs) == 1 else value
    choices = [choice for option in options if isinstance(option, inspect.LiteralType) for choice in option.values]
    by_spelling = {_spell(choice): choice for choice in choices}
    if _spell(value) in by_spelling:
        return by_spelling[_spell(value)]
    others = [type(option) for option in options if not isinstance(option, inspect.LiteralType)]
    if not choices or (inspect.StrType in others if isinstance(value, str) else others):
        return value
    names = [*by_spelling, *(["true", "false"] if inspect.BoolType in others else [])]
    raise UsageError(f"{key} cannot be '{_spell(value)}'; {suggest(_spell(value), names)}")


def _check_fields(values: Mapping[Any, Any], struct: inspect.StructType, key: str) -> dict[str, Any]:
    prefix = f"{key}." if key else ""
    fields = {field.encode_name: field.type for field in struct.fields}
    for name in values:
        if name not in fields:
            everything = list(_keys(struct, prefix))
            misplaced = [full for full in everything if f".{full}".endswith(f".{name}")]
            if misplaced:
                hint = "did you mean " + " or ".join(f"'{full}'" for full in misplaced) + "?"
                hint += " In a file, each dot is a level of indentation" if "." in str(name) else ""
            else:
                hint = suggest(f"{prefix}{name}", everything)
            raise UsageError(f"unknown setting '{prefix}{name}'; {hint}")
    return {name: _check(value, fields[name], prefix + name) for name, value in values.items()}


def _keys(expected: inspect.Type, prefix: str) -> Iterator[str]:
    """The dotted names of all settings in `expected`."""
    for option in _alternatives(expected):
        if isinstance(option, inspect.StructType):
            for field in option.fields:
                yield prefix + field.encode_name
                yield from _keys(field.type, f"{prefix}{field.encode_name}.")


def _alternatives(expected: inspect.Type) -> Iterator[inspect.Type]:
    if isinstance(expected, inspect.Metadata):
        yield from _alternatives(expected.type)
    elif isinstance(expected, inspect.UnionType):
        for option in expected.types:
            yield from _alternatives(option)
    else:
        yield expected


def _spell(value: object) -> str:
    """A scalar as YAML writes it."""
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
