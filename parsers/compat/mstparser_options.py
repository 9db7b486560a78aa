"""MSTParser's command line: bare words and key:value, in any order."""

from collections.abc import Iterable
from dataclasses import dataclass

from arcwise.errors import UsageError

STEPS = {"train": "train-file", "test": "test-file", "eval": "gold-file"}  # each with the file that it needs
LEARNING_KEYS = ("order", "decode-type", "iters", "training-k", "loss-type")

_BOOLEAN = ("true", "false")
_CHOICES = {
    "format": ("CONLL", "MST"),
    "order": ("1", "2", "3"),
    "decode-type": ("proj", "non-proj"),
    "loss-type": ("punc", "nopunc"),
    "create-forest": _BOOLEAN,
    "relational-features": _BOOLEAN,
    "discourse-mode": _BOOLEAN,
}
_COUNTS = {"iters": 100_000, "training-k": 100, "test-k": 1000}  # the largest of each
_DEFAULTS = {
    "model-name": "dep.model",
    "output-file": "out.txt",
    "format": "CONLL",
    "order": "1",
    "decode-type": "proj",
    "loss-type": "punc",
    "iters": "10",
    "training-k": "1",
    "test-k": "1",
}
_KEYS = tuple(dict.fromkeys([*STEPS.values(), *_DEFAULTS, *_CHOICES, "confidence-estimation"]))
_JAVA_WORDS = ("mstparser.DependencyParser", "-server", "-client")
_CLASS_PATH = ("-cp", "-classpath")


@dataclass(frozen=True)
class Options:
    steps: set[str]
    given: dict[str, str]
    for_java: list[str]  # the arguments that concern only Java or its disk cache

    def __getitem__(self, key: str) -> str:
        return self.given[key] if key in self.given else _DEFAULTS[key]


def read_options(arguments: Iterable[str]) -> Options:
    options = Options(set(), {}, [])
    rest = iter(arguments)
    for argument in rest:
        key, colon, value = argument.partition(":")
        if argument in STEPS:
            options.steps.add(argument)
        elif argument in _CHOICES["format"]:  # as in the example for `eval` in MSTParser's README
            options.given["format"] = argument
        elif argument in _JAVA_WORDS + _CLASS_PATH or argument.startswith(("-X", "-D")):
            options.for_java.append(argument)
            if argument in _CLASS_PATH:
                next(rest, None)
        elif key in _KEYS:
            options.given[key] = _checked(key, value)
            if key == "create-forest":
                options.for_java.append(argument)
        elif key == "rankEdgesByConfidence":
            raise UsageError("rankEdgesByConfidence is not supported; confidence-estimation: writes the scores to rank")
        elif key in STEPS:
            raise UsageError(f"{key} takes no value; write `{key} {STEPS[key]}:{value}`")
        else:
            raise _unknown("key" if colon else "word", key, _KEYS if colon else (*STEPS, *_KEYS))
    _check_steps(options)
    return options


def _checked(key: str, value: str) -> str:
    if not value:
        raise UsageError(f"{key} needs a value; write {key}:VALUE, with no space after the colon")
    if key in _COUNTS and not (value.isdecimal() and len(value) < 10 and 1 <= int(value) <= _COUNTS[key]):
        raise UsageError(f"{key}: takes a whole number from 1 to {_COUNTS[key]}, not '{value}'")
    if key not in _CHOICES:
        return value
    choice = next((choice for choice in _CHOICES[key] if choice.lower() == value.lower()), None)
    if choice is None:
        raise _unknown(key, value, _CHOICES[key])
    if choice == "true" and key in ("relational-features", "discourse-mode"):
        raise UsageError(f"{key}:true is not supported; `arcwise mst train` takes feature templates of your own")
    return choice


def _check_steps(options: Options) -> None:
    if not options.steps:
        raise UsageError("there is nothing to do; add train, test or eval")
    for step, key in STEPS.items():
        if step in options.steps and key not in options.given:
            raise UsageError(f"{step} needs {key}:FILE")
    if {"test", "eval"} <= options.steps:
        if int(options["test-k"]) > 1:
            raise UsageError("eval scores one tree a sentence, and test-k: writes several; leave one of them out")
        if options["output-file"] == "-":
            raise UsageError("eval reads output-file: again, so it cannot be standard output; name a file")


def _unknown(kind: str, word: str, choices: Iterable[str]) -> UsageError:
    from arcwise.system.config import suggest

    return UsageError(f"unknown {kind} '{word}'; {suggest(word, choices)}")
