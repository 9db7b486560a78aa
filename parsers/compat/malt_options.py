"""MaltParser 1.9's options, from its command line and its option files."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from arcwise.errors import UsageError
from arcwise.system.xml_files import children, read_xml

ALGORITHMS = {
    "nivreeager": "arc-eager",
    "nivrestandard": "arc-standard",
    "covproj": "covington-projective",
    "covnonproj": "covington",
    "stackproj": "arc-standard",
    "stackeager": "swap-eager",
    "stacklazy": "swap-lazy",
    "planar": "planar",
    "2planar": "2-planar",
}
LOG_LEVELS = ("off", "fatal", "error", "warn", "info", "debug")
MODES = ("learn", "parse", "proj", "deproj", "convert", "info")

type Given = dict[str, str]  # the options that were set, by flag


class Use(Enum):
    RUN = auto()
    LEARN = auto()  # fixed once the model is trained
    NOTE = auto()  # tunes only the Java program or its learners
    DEFAULT_ONLY = auto()


class Option(NamedTuple):
    flag: str
    group: str
    name: str
    use: Use
    choices: Sequence[str] = ()
    default: str = ""  # MaltParser's, where another value is refused

    def __str__(self) -> str:
        return f"-{self.flag} ({self.name})"


_BOOLEAN = ("true", "false")
OPTIONS = {
    option.flag: option
    for option in (
        Option("f", "system", "option_file", Use.RUN),
        Option("h", "system", "help", Use.RUN),
        Option("v", "system", "verbosity", Use.RUN, LOG_LEVELS),
        Option("c", "config", "name", Use.RUN),
        Option("u", "config", "url", Use.DEFAULT_ONLY),
        Option("m", "config", "flowchart", Use.RUN, (*MODES, "learnwo", "unpack", "analyze", "testdata")),
        Option("w", "config", "workingdir", Use.RUN),
        Option("t", "config", "type", Use.DEFAULT_ONLY, default="singlemalt"),
        Option("cl", "config", "logging", Use.NOTE, LOG_LEVELS),
        Option("lfi", "config", "logfile", Use.NOTE),
        Option("sm", "singlemalt", "mode", Use.RUN, ("learn", "parse")),
        Option("a", "singlemalt", "parsing_algorithm", Use.LEARN, tuple(ALGORITHMS)),
        Option("gm", "singlemalt", "guide_model", Use.DEFAULT_ONLY, default="single"),
        Option("nv", "singlemalt", "null_value", Use.NOTE, ("none", "one", "rootnode", "novalue")),
        Option("di", "singlemalt", "diagnostics", Use.DEFAULT_ONLY, _BOOLEAN, "false"),
        Option("dif", "singlemalt", "diafile", Use.DEFAULT_ONLY, default="stdout"),
        Option("up", "singlemalt", "use_partial_tree", Use.DEFAULT_ONLY, _BOOLEAN, "false"),
        Option("fp", "singlemalt", "propagation", Use.LEARN),
        Option("i", "input", "infile", Use.RUN),
        Option("if", "input", "format", Use.RUN),
        Option("ic", "input", "charset", Use.RUN),
        Option("ir", "input", "reader", Use.DEFAULT_ONLY, default="tab"),
        Option("iro", "input", "reader_options", Use.DEFAULT_ONLY),
        Option("it", "input", "iterations", Use.DEFAULT_ONLY, default="1"),
        Option("o", "output", "outfile", Use.RUN),
        Option("of", "output", "format", Use.RUN),
        Option("oc", "output", "charset", Use.RUN),
        Option("ow", "output", "writer", Use.DEFAULT_ONLY, default="tab"),
        Option("owo", "output", "writer_options", Use.DEFAULT_ONLY),
        Option("grl", "graph", "root_label", Use.LEARN),
        Option("gsl", "graph", "max_sentence_length", Use.NOTE),
        Option("ghr", "graph", "head_rules", Use.DEFAULT_ONLY),
        Option("nr", "nivre", "allow_root", Use.LEARN, _BOOLEAN),
        Option("ne", "nivre", "allow_reduce", Use.LEARN, _BOOLEAN),
        Option("nt", "nivre", "enforce_tree", Use.LEARN, _BOOLEAN),
        Option("cr", "covington", "allow_root", Use.LEARN, _BOOLEAN),
        Option("cs", "covington", "allow_shift", Use.LEARN, _BOOLEAN),
        Option("prh", "multiplanar", "planar_root_handling", Use.LEARN, ("normal", "relaxed")),
        Option("pcon", "planar", "connectedness", Use.LEARN, ("none", "reduceonly", "full")),
        Option("pacy", "planar", "acyclicity", Use.DEFAULT_ONLY, _BOOLEAN, "true"),
        Option("pcov", "planar", "no_covered_roots", Use.DEFAULT_ONLY, _BOOLEAN, "false"),
        Option("2pr", "2planar", "reduceonswitch", Use.DEFAULT_ONLY, _BOOLEAN, "false"),
        Option("pp", "pproj", "marking_strategy", Use.LEARN, ("none", "baseline", "head", "path", "head+path")),
        Option("pcr", "pproj", "covered_root", Use.LEARN, ("none", "ignore", "left", "right", "head")),
        Option("plo", "pproj", "lifting_order", Use.LEARN, ("shortest", "deepest")),
        Option("F", "guide", "features", Use.LEARN),
        Option("l", "guide", "learner", Use.NOTE, ("liblinear", "libsvm")),
        Option("d", "guide", "data_split_column", Use.NOTE),
        Option("s", "guide", "data_split_structure", Use.NOTE),
        Option("T", "guide", "data_split_threshold", Use.NOTE),
        Option("k", "guide", "kbest", Use.NOTE),
        Option("kt", "guide", "kbest_type", Use.DEFAULT_ONLY, default="rank"),
        Option("gds", "guide", "decision_settings", Use.NOTE),
        Option("gcs", "guide", "classitem_separator", Use.NOTE),
        Option("lo", "lib", "options", Use.NOTE),
        Option("lx", "lib", "external", Use.NOTE),
        Option("li", "lib", "save_instance_files", Use.NOTE, _BOOLEAN),
        Option("lv", "lib", "verbosity", Use.NOTE, ("silent", "error", "all")),
    )
}
_LEARNER_GROUPS = ("liblinear", "libsvm")  # which MaltParser merged into `lib`
_FLAGS = OPTIONS | {f"l{learner}{kind}": OPTIONS[f"l{kind}"] for learner in "ls" for kind in "oixv"}
_LONG_NAMES = {f"{option.group}-{option.name}": option for option in OPTIONS.values()}
_ROOT_HANDLING = (
    "-r (root_handling) is gone from MaltParser too: normal is -nr true -ne true, "
    "relaxed is -nr false -ne true, and strict is -nr false -ne false"
)


def read_options(arguments: Sequence[str]) -> Given:
    """The command line, on top of the option file that it names."""
    given = _read_command_line(arguments)
    if given.get("f"):
        given = _read_option_file(given["f"]) | given
    given = {flag: _checked(OPTIONS[flag], value) for flag, value in given.items() if value}
    if "sm" in given:
        given.setdefault("m", given["sm"])
    if given.setdefault("m", "parse") not in MODES:
        raise UsageError(f"-m {given['m']} is not supported; the modes are {', '.join(MODES)}")
    return given


def _read_command_line(arguments: Sequence[str]) -> Given:
    given: Given = {}
    rest = list(reversed(arguments))
    while rest:
        argument = rest.pop()
        if argument in ("-h", "--help", "--system-help"):
            return {"h": "true"}
        if argument.startswith("--"):
            name, equals, value = argument[2:].partition("=")
            option = _by_name(name)
            if not equals:
                raise UsageError(f"--{name} needs a value after an equals sign: --{name}=VALUE")
        elif argument.startswith("-"):
            if argument[1:] not in _FLAGS:
                raise _unknown(argument, [f"-{flag}" for flag in OPTIONS])
            option = _FLAGS[argument[1:]]
            if not rest or (rest[-1].startswith("-") and rest[-1][1:] in _FLAGS):
                raise UsageError(f"{option} needs a value" + f": {' or '.join(option.choices)}" * bool(option.choices))
            value = rest.pop()
        else:
            raise UsageError(f"'{argument}' follows no flag; files are named with -i and -o")
        given[option.flag] = value
    return given


def _read_option_file(path: str) -> Given:
    containers = children(path, read_xml(path, "experiment"), "optioncontainer")
    if not containers:
        raise UsageError(f"{path} has no <optioncontainer>")
    given: Given = {}
    for group in children(path, containers[0], "optiongroup"):
        for item in children(path, group, "option"):
            try:
                option = _by_name(f"{group.get('groupname')}-{item.get('name')}".lower())
                if "value" not in item.attrib:
                    raise UsageError(f'{option} needs value="…"')
                given[option.flag] = item.attrib["value"]
            except UsageError as error:
                raise UsageError(f"{path}: {error}") from None
    return given


def _by_name(name: str) -> Option:
    learners = "|".join(_LEARNER_GROUPS)
    name = re.sub(rf"^({learners})-(({learners})_)?", "lib-", name)
    matches = [option for full, option in _LONG_NAMES.items() if name in (full, option.name)]
    if not matches:
        raise _unknown(f"--{name}", [f"--{full}" for full in _LONG_NAMES])
    if len(matches) > 1:
        raise UsageError(f"--{name} is ambiguous; write {' or '.join(f'--{o.group}-{o.name}' for o in matches)}")
    return matches[0]


def _unknown(argument: str, choices: Sequence[str]) -> UsageError:
    from arcwise.system.config import suggest

    if argument in ("-r", "--root_handling", "--nivre-root_handling"):
        return UsageError(_ROOT_HANDLING)
    if re.match(r"-(X|D|jar$|cp$|classpath$)", argument):
        return UsageError(f"{argument} is an option of Java itself; give only what followed MaltParser's jar or class")
    return UsageError(f"MaltParser has no option {argument}; {suggest(argument, choices)}")


def _checked(option: Option, value: str) -> str:
    if option.choices:
        value = value.lower()
        if value not in option.choices:
            from arcwise.system.config import suggest

            raise UsageError(f"{option} cannot be '{value}'; {suggest(value, option.choices)}")
    if option.use is Use.DEFAULT_ONLY and value != option.default:
        remedy = f"only {option.default} is" if option.default else "leave it out"
        raise UsageError(f"{option} {value} is not supported; {remedy}")
    return value
