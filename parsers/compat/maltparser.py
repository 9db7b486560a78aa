"""Runs MaltParser's modes with the `malt` parser."""

import os
from collections.abc import Iterable
from typing import Any, cast, get_args

from arcwise.compat.malt_formats import find_data_format
from arcwise.compat.malt_options import ALGORITHMS, OPTIONS, Given, Use
from arcwise.errors import ModelError, UsageError
from arcwise.models.model import Model, load_parser
from arcwise.progress import Progress
from arcwise.system import storage
from arcwise.system.file_kinds import Kind
from arcwise.system.files import check_output, codec_name

DEFAULT_ALGORITHM = "nivreeager"
DEFAULT_ROOT_LABEL = "ROOT"
FEATURES_IN_JAR = "appdata/features/"
FEW_TEMPLATES = 50  # a smaller feature model learns better with the margins and dropout of `fast`

_RECORD = "maltparser"  # the key in a model's training record, and the kind of file that `proj` writes
_REMEMBERED = ("if", "ic", "oc")
_LIFTING = {"pp": "projectivize", "pcr": "covered_roots", "plo": "lifting_order"}
_COVINGTON = ("covproj", "covnonproj")
_APPLIES_TO = {
    "nr": ("nivreeager", "nivrestandard"),
    "ne": ("nivreeager",),
    "nt": ("nivreeager",),
    "cr": _COVINGTON,
    "cs": _COVINGTON,
    "prh": ("planar", "2planar"),
    "pcon": ("planar",),
}


def learn(given: Given, progress: Progress) -> None:
    from arcwise.training.runs import train

    path = _configuration_path(given)
    check_output(path, Kind.MODEL)
    config, settings = malt_settings(given, progress)
    _note_unused(["o", "of"], given, "learn writes no sentences", progress)
    files = _files(given)
    reading: Any = {
        "encoding": files["input_encoding"],
        "input_format": files["input_format"],
        "columns": files["columns"],
    }
    model = train("malt", files["inputs"], config=config, settings=settings, progress=progress, **reading)
    model.training[_RECORD] = _remembered(given, _REMEMBERED)
    model.save(path)


def parse(given: Given, progress: Progress) -> None:
    model = _load_parser(given)
    if given.get("nt") == "true" and not getattr(model.stages[-1], "single_root", True):
        raise UsageError("-nt true needs a model with one root a sentence; give -nt true to -m learn as well")
    _note_unused(_learning_flags(), given, "the model has its own settings", progress)
    files = _files(model.training.get(_RECORD, {}) | given)
    model.parse_files(encoding=files.pop("input_encoding"), progress=progress, **files)


def convert(given: Given, progress: Progress) -> None:
    from arcwise.treebank import conversion

    _note_unused(_learning_flags(), given, "convert only changes the format", progress)
    conversion.convert(progress=progress, **_files(given))


def proj(given: Given, progress: Progress) -> None:
    from arcwise.treebank import conversion
    from arcwise.treebank.pseudo_projective import Strategy

    path = _configuration_path(given)
    check_output(path, Kind.LIFTING)
    if given.get("pp", "none") == "none":
        raise UsageError(f"-m proj needs -pp with one of {', '.join(get_args(Strategy.__value__))}")
    _note_unused([flag for flag in _learning_flags() if flag not in _LIFTING], given, "proj learns nothing", progress)
    lifting = cast(Any, (given["pp"], given.get("pcr", "none"), given.get("plo", "shortest")))
    conversion.convert(transform=conversion.Projectivize(*lifting), progress=progress, **_files(given))
    storage.save(storage.Component(_RECORD, _remembered(given, [*_REMEMBERED, *_LIFTING])), path, Kind.LIFTING)


def deproj(given: Given, progress: Progress) -> None:
    from arcwise.treebank import conversion

    _note_unused(_learning_flags(), given, "the marks tell how to undo the lifting", progress)
    remembered: Given = {}
    if "c" in given:
        component = storage.read(_configuration_path(given))
        remembered = component.meta if component.kind == _RECORD else _load_parser(given).training.get(_RECORD, {})
    conversion.convert(transform=conversion.deprojectivize, progress=progress, **_files(remembered | given))


def describe(given: Given) -> dict[str, Any]:
    component = storage.read(_configuration_path(given))
    if component.kind == _RECORD:
        return {f"{o.group}-{o.name}": component.meta[flag] for flag, o in OPTIONS.items() if flag in component.meta}
    model = _load_parser(given)
    return model.describe() | {"settings": model.settings}


def note_java_options(given: Given, progress: Progress) -> None:
    flags = [flag for flag, option in OPTIONS.items() if option.use is Use.NOTE]
    _note_unused(flags, given, "arcwise has its own learner and log", progress)


def malt_settings(given: Given, progress: Progress) -> tuple[str, dict[str, object]]:
    """A preset, and what the options change in it. Options that are not given keep arcwise's defaults."""
    algorithm = given.get("a", DEFAULT_ALGORITHM)
    foreign = [flag for flag, algorithms in _APPLIES_TO.items() if algorithm not in algorithms]
    _note_unused(foreign, given, f"the algorithm is {algorithm}", progress)
    given = {flag: value for flag, value in given.items() if flag not in foreign}

    settings: dict[str, object] = {"system": ALGORITHMS[algorithm]}
    settings |= {name: given[flag] for flag, name in _LIFTING.items() if flag in given}
    for flag, name in (("ne", "allow_reduce"), ("cs", "allow_shift"), ("nt", "single_root")):
        if flag in given:
            settings[name] = given[flag] == "true"
    if given.get("pcon") == "reduceonly":
        raise UsageError(f"{OPTIONS['pcon']} reduceonly is not supported; use none or full")
    if "pcon" in given:
        settings["single_root"] = given["pcon"] == "full"
    if "false" in (given.get("nr"), given.get("cr")) or given.get("prh") == "relaxed":
        settings["root_label"] = given.get("grl", DEFAULT_ROOT_LABEL)
    else:
        _note_unused(["grl"], given, "every root arc gets a learned label", progress)

    features = given.get("F", algorithm)
    if features in ALGORITHMS or (features.lstrip("/").startswith(FEATURES_IN_JAR) and not os.path.exists(features)):
        unused = ["F"] * (features != algorithm) + ["fp"]
        _note_unused(unused, given, f"{algorithm} gets its own built-in features", progress)
        return "default", settings
    from arcwise.compat.malt_features import read_tables, translate_features

    columns = find_data_format(given.get("if", "conllx")).columns
    tables = read_tables(given["fp"]) if given.get("fp") else {}
    if tables:
        progress.note("A propagated column stands for its word's dependents: their labels, and the outermost's values")
    moves, labels = translate_features(features, algorithm, columns, tables, is_libsvm=given.get("l") == "libsvm")
    settings |= {"moves.features": moves, "labels.features": labels}
    return "fast" if len(moves) < FEW_TEMPLATES else "default", settings


def _remembered(given: Given, flags: Iterable[str]) -> Given:
    spelling = find_data_format(given.get("if", "conllx")).spelling
    return {flag: given[flag] for flag in flags if flag in given} | {"if": spelling}


def _learning_flags() -> list[str]:
    return [flag for flag, option in OPTIONS.items() if option.use is Use.LEARN]


def _note_unused(flags: list[str], given: Given, reason: str, progress: Progress) -> None:
    if unused := [f"-{flag}" for flag in flags if flag in given]:
        progress.note(f"Not used, since {reason}: {' '.join(unused)}")


def _configuration_path(given: Given) -> str:
    if "c" not in given:
        raise UsageError(f"-m {given['m']} needs -c NAME, which stands for the file NAME.mco")
    folder = given.get("w", "user.dir")  # MaltParser's name for the current folder
    return os.path.join("" if folder == "user.dir" else folder, given["c"].removesuffix(".mco") + ".mco")


def _load_parser(given: Given) -> Model:
    path = _configuration_path(given)
    try:
        return load_parser(path)
    except ModelError:
        if storage.is_model(path) and storage.read(path).kind == _RECORD:
            raise ModelError(f"{path} was made by -m proj and holds no parser; train one with -m learn") from None
        raise


def _files(given: Given) -> dict[str, Any]:
    source = find_data_format(given.get("if", "conllx"))
    target = find_data_format(given.get("of", source.spelling))
    if target.layout not in (None, source.layout):
        raise UsageError(f"-of {given['of']} is a layout that is written only if it is read; give -if the same")
    return {
        "inputs": [given.get("i", "-")],
        "output": given.get("o"),
        "input_format": source.name,
        "columns": source.layout,
        # CoNLL stays as it is, so comments and multiword tokens pass through as they do in MaltParser.
        "output_format": target.name if target.spelling != source.spelling or target.name == "malttab" else None,
        "input_encoding": codec_name(given.get("ic", "utf-8")),
        "output_encoding": codec_name(given.get("oc", "utf-8")),
    }
