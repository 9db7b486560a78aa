"""Settings: presets and users' YAML files, with overrides, checked against a parser's schema.

PyYAML is imported only when a file is read, since parsing needs none.
"""

import difflib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import inspect

from arcwise import configs
from arcwise.errors import UsageError

CONFIGS = Path(configs.__file__).parent
FEATURES = CONFIGS / "features"
DEFAULT_PRESET = "default"
FAMILIES = {"encoder": "transformer", "network": "neural"}  # a setting that only one preset and its kin have


class Preset(NamedTuple):
    parser: str
    name: str
    description: str


class Layer(NamedTuple):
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


type Config = str | Path | Mapping[str, Any] | None
type Overrides = Sequence[str | Layer] | Mapping[str, Any]


def read_yaml(path: str | os.PathLike[str]) -> Any:
    """The one document in a YAML file, or None if the file is empty."""
    from arcwise.system import yaml_text

    try:
        return yaml_text.load(Path(path).read_bytes(), os.fspath(path))
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error


def to_yaml(settings: msgspec.Struct | Mapping[str, Any]) -> str:
    """Every setting, as a file that `resolve` reads back to the same values."""
    from arcwise.system import yaml_text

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


def resolve[S: msgspec.Struct](folder: str, schema: type[S], config: Config = None, overrides: Overrides = ()) -> S:
    return convert(folder, schema, gather(folder, config, overrides))


def gather(folder: str, config: Config = None, overrides: Overrides = ()) -> list[Layer]:
    """The settings of a preset in `folder`, a YAML file or a model, and then the overrides.

    An override is a "KEY=VALUE" string with a YAML value, or an item of a mapping. Dots in a key reach nested settings.
    """
    if isinstance(config, Mapping):
        # The preset gives the settings that did not exist when the model was saved.
        layers = [*_file_layers(folder, family(config)), Layer("the stored settings", dict(config))]
    else:
        layers = _file_layers(folder, config)
    return [*layers, *override_layers(overrides)]


def split(layers: Iterable[Layer], key: str) -> tuple[list[Layer], list[Layer] | None]:
    """Takes one stage's section out of the layers. It is None unless they give it settings or `true`."""
    rest: list[Layer] = []
    own: list[Layer] | None = None
    for origin, values in layers:
        rest.append(Layer(origin, {name: value for name, value in values.items() if name != key}))
        section = values.get(key, own is not None)
        if not isinstance(section, dict | bool | None):
            raise UsageError(f"{origin}: `{key}` takes that stage's settings, true or false")
        own = (
            None
            if section in (False, None)
            else [*(own or ()), Layer(origin, section if isinstance(section, dict) else {})]
        )
    return rest, own


def convert[S: msgspec.Struct](folder: str, schema: type[S], layers: Iterable[Layer], key: str = "") -> S:
    """Merges and checks. `key` is the section that messages should name."""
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
        raise UsageError(f"bad settings for {folder}: {str(error).replace('`$.', '`')}") from None


def merged(layers: Iterable[Layer]) -> dict[str, Any]:
    """Unchecked."""
    return reduce(_merge, (layer.values for layer in layers), {})


def flattened(values: Mapping[str, Any]) -> Iterator[str]:
    """The dotted keys of some settings."""
    for key, value in values.items():
        yield from (f"{key}.{rest}" for rest in flattened(value)) if isinstance(value, dict) else [key]


def family(values: Mapping[str, Any]) -> str:
    """The preset that has these settings: the default one, or a neural one."""
    return next((preset for key, preset in FAMILIES.items() if key in values), DEFAULT_PRESET)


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


def _file_layers(parser: str, config: str | Path | None) -> list[Layer]:
    """The chain of files that ends in `config`, the one that extends no other first."""
    chain: dict[str, Layer] = {}
    path = _locate(parser, config or DEFAULT_PRESET, Path())
    while (identity := os.path.realpath(path)) not in chain:
        values = _read_settings(path)
        values.pop("description", None)
        base = values.pop("extends", None if path.parent == CONFIGS / parser else family(values))
        chain[identity] = Layer(str(path), values)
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


def override_layers(overrides: Overrides) -> Iterator[Layer]:
    from arcwise.system import yaml_text

    if isinstance(overrides, Mapping):
        yield from (Layer("settings", _nest(key, value)) for key, value in overrides.items())
        return
    for override in [overrides] if isinstance(overrides, str) else overrides:
        if isinstance(override, Layer):
            yield override
            continue
        origin = f"--set {override}"
        key, equals, text = str(override).partition("=")
        if not (key.strip() and equals and text.strip()):
            raise UsageError(f"{origin}: expected KEY=VALUE")
        yield Layer(origin, _nest(key.strip(), yaml_text.load(os.fsencode(text), origin)))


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
