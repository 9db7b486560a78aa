"""MaltParser's feature models, as feature templates. docs/migrating.md gives the correspondence."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from arcwise.errors import UsageError
from arcwise.features import Layout, Lexicon, scopes
from arcwise.features.compiler import compile_templates
from arcwise.system.xml_files import children, read_bytes, read_xml

MOST_TOKENS = 200  # of one feature
MOST_FULLY_PAIRED = 40  # beyond this many features, each pair must include a column of a focus word

type Template = tuple[str, ...]


class _Structure(NamedTuple):
    """MaltParser's Structure[i] is `start` with the number i + `shift`; for i = 0 it is `first`, if given."""

    start: str
    shift: int = 0
    first: str = ""


class _Layout(NamedTuple):
    structures: dict[str, _Structure]
    focus: tuple[str, str]  # the two words that an arc would link


_STACK, _BUFFER = _Structure("s"), _Structure("b")
_EAGER = _Layout({"Stack": _STACK, "Input": _BUFFER}, ("s0", "b0"))
_COVINGTON = _Layout(
    {"Left": _STACK, "Right": _BUFFER, "LeftContext": _Structure("l"), "RightContext": _Structure("r")}, ("s0", "b0")
)
_SWAP = _Layout({"Stack": _STACK, "Input": _Structure("w"), "Lookahead": _Structure("n")}, ("s1", "s0"))
_LAYOUTS = {
    "nivreeager": _EAGER,
    "nivrestandard": _Layout({"Stack": _Structure("s", 1), "Input": _Structure("b", -1, "s0")}, ("s1", "s0")),
    "covproj": _COVINGTON,
    "covnonproj": _COVINGTON,
    "stackproj": _SWAP,
    "stackeager": _SWAP,
    "stacklazy": _SWAP,
    "planar": _EAGER,
    "2planar": _Layout({"ActiveStack": _STACK, "InactiveStack": _Structure("t"), "Input": _BUFFER}, ("s0", "b0")),
}
_SAME_STEPS = ("head", "ldep", "rdep", "lsib", "rsib", "anc", "panc", "ldesc", "pldesc", "rdesc", "prdesc")
# MaltParser's rdep2 is rdep, except at the root, which here has no dependents until it is too late to matter.
_STEPS = {step: f".{step}" for step in _SAME_STEPS} | {"rdep2": ".rdep", "pred": "-1", "succ": "+1"}
_VALENCIES = {"ldeps": "lvalency", "rdeps": "rvalency", "deps": "valency"}
_FUNCTIONS = (
    *("InputColumn", "InputTable", "OutputColumn", "Exists", "InputArc", "OutputArc", "InputArcDir"),
    *("Distance", "NumOf", "Split", "Prefix", "Suffix", "Merge", "Merge3"),
)
_SUBMODELS = ("MAIN", "T.TRANS", "A.DEPREL", "LA.A.DEPREL", "RA.A.DEPREL")
_SEPARATOR = r"(?:\\[^A-Za-z0-9]|[^\\|.*+?^${}])"  # a regular expression for one character
_SPLIT = re.compile(r":split\[[^\]]*\]")


class Templates(NamedTuple):
    moves: list[str]
    labels: list[str]


def read_tables(path: str) -> dict[str, str]:
    """Of a file of propagations: each column that a word's dependents fill, and the one that they fill it from."""
    rules = children(path, read_xml(path, "propagations"), "propagation")
    return {rule.findtext("into", "").strip(): rule.findtext("from", "").strip() for rule in rules}


def translate_features(
    path: str, algorithm: str, columns: Mapping[str, str], tables: Mapping[str, str], *, is_libsvm: bool
) -> Templates:
    layout = _LAYOUTS[algorithm]
    models = {"MAIN": _read_par(path, layout)} if path.lower().endswith(".par") else _read_submodels(path)

    def translate(submodels: Sequence[str], arc: tuple[str, str] | None) -> list[Template]:
        features = next((models[name] for name in (*submodels, "MAIN") if models.get(name)), None)
        if not features:
            raise UsageError(f"{path} has no features for {submodels[-1]}")
        templates = []
        for feature in features:
            try:
                templates.append(_Translation(feature, layout, columns, tables, arc).template())
            except UsageError as error:
                raise UsageError(f"{path}: feature {feature[:200]}: {error}") from None
        if is_libsvm or not any("merge" in feature.lower() for feature in features):
            templates += _pairs(templates, arc or layout.focus)
        return templates

    # One label model serves both directions, so it gets each feature as a left arc and as a right arc would see it.
    labels = translate(["LA.A.DEPREL", "A.DEPREL"], ("d", "h")) + translate(["RA.A.DEPREL", "A.DEPREL"], ("h", "d"))
    return Templates(
        _distinct(translate(["T.TRANS"], None)), [f"{template} direction(h,d)" for template in _distinct(labels)]
    )


def _distinct(templates: Iterable[Template]) -> list[str]:
    return list(dict.fromkeys(" ".join(sorted(set(template))) for template in templates))


def _pairs(templates: Sequence[Template], focus: Sequence[str]) -> list[Template]:
    """What a quadratic kernel sees. A split column takes part whole, since its parts would multiply the pairs."""
    wholes = [tuple(atom[: found.start()] if (found := _SPLIT.search(atom)) else atom for atom in t) for t in templates]
    if len(wholes) <= MOST_FULLY_PAIRED:
        return [first + second for first, second in combinations(wholes, 2)]
    central = [template for template in wholes if template[0].rpartition(".")[0] in focus]
    return [first + second for first in central[:MOST_FULLY_PAIRED] for second in wholes]


def _read_submodels(path: str) -> dict[str, list[str]]:
    models = children(path, read_xml(path, "featuremodels"), "featuremodel")
    if not models:
        raise UsageError(f"{path} has no <featuremodel>")
    submodels: dict[str, list[str]] = {}
    for child in children(path, models[0], "feature", "submodel"):
        name, features = "MAIN", [child]
        if child.tag == "submodel":
            name, features = child.get("name", "MAIN").upper(), children(path, child, "feature")
        if name not in _SUBMODELS:
            raise UsageError(f"{path}: the submodel '{name}' is not supported; use {', '.join(_SUBMODELS[1:])}")
        submodels.setdefault(name, []).extend(" ".join((feature.text or "").split()) for feature in features)
    return submodels


def _read_par(path: str, layout: _Layout) -> list[str]:
    """MaltParser 0.4's table: column, structure, index; steps along the words, heads, dependents, siblings; suffix."""
    left, right = ("Left", "Right") if layout is _COVINGTON else ("Stack", "Input")
    features = []
    for number, line in enumerate(read_bytes(path).decode("utf-8-sig", "replace").splitlines(), 1):
        if not line.strip() or line.startswith("--"):
            continue
        if not re.fullmatch(r"\s*\w+\s+(STACK|INPUT|CONTEXT)(\s+-?[0-9]{1,2}){0,6}\s*", line):
            raise UsageError(f"{path}, line {number}: expected a column, STACK, INPUT or CONTEXT, and up to 6 numbers")
        column, structure, *numbers = line.split()
        index, along, up, down, across, suffix = [*map(int, numbers), *[0] * 6][:6]
        if up < 0:
            raise UsageError(f"{path}, line {number}: the number of steps to heads cannot be negative")
        if structure == "CONTEXT":
            address = f"LeftContext[{index}]" if index >= 0 else f"RightContext[{-1 - index}]"
        else:
            address = f"{left if structure == 'STACK' else right}[{index}]"
        for count, steps in ((along, "succ pred"), (up, "head"), (down, "rdep ldep"), (across, "rsib lsib")):
            address = f"{steps.split()[count < 0]}(" * abs(count) + address + ")" * abs(count)
        column = {"POS": "POSTAG", "CPOS": "CPOSTAG", "LEX": "FORM", "DEP": "DEPREL"}.get(column, column)
        value = f"{'Output' if column == 'DEPREL' else 'Input'}Column({column}, {address})"
        features.append(
            f"Suffix({value}, {suffix})" if suffix else f"Split({value}, \\|)" if column == "FEATS" else value
        )
    return features


class _Translation:
    """Of one feature. Like MaltParser, it takes brackets and commas as mere separators: every arity is fixed."""

    def __init__(
        self,
        text: str,
        layout: _Layout,
        columns: Mapping[str, str],
        tables: Mapping[str, str],
        arc: tuple[str, str] | None,
    ) -> None:
        self.tokens = [token.strip() for token in reversed(re.split(r"[()\[\],]", text)) if token.strip()]
        self.layout, self.columns, self.tables = layout, columns, tables
        self.arc = arc  # for labels, the ends of the arc that the two focus words have become

    def template(self) -> Template:
        if len(self.tokens) > MOST_TOKENS:
            raise UsageError(f"it has more than {MOST_TOKENS} parts")
        atoms = self.feature()
        if self.tokens:
            raise UsageError(f"'{self.tokens[-1]}' is one argument too many")
        if " ".join(atoms).count(":split") > 1:
            raise UsageError("more than one Split in a feature is not supported")
        compile_templates([" ".join(atoms)], scopes.MOVE_LABEL, Layout(Lexicon.blank()))
        return atoms

    def take(self, kind: str) -> str:
        if not self.tokens:
            raise UsageError(f"it ends where {kind} should follow")
        return self.tokens.pop()

    def choose(self, kind: str, choices: Iterable[str]) -> str:
        from arcwise.system.config import suggest

        token, by_lower = self.take(f"a {kind}"), {choice.lower(): choice for choice in choices}
        if token.lower() == "outputtable":
            raise UsageError(f"{token} is not supported; OutputColumn may serve instead")
        if token.lower() not in by_lower:
            raise UsageError(f"'{token}' is no {kind} that can stand here; {suggest(token, by_lower.values())}")
        return by_lower[token.lower()]

    def number(self) -> int:
        if not re.fullmatch(r"[0-9]{1,2}", token := self.take("a number")):
            raise UsageError(f"expected a number from 0 to 99, not '{token}'")
        return int(token)

    def column(self, *, is_output: bool = False) -> str:
        names = [name for name, ours in self.columns.items() if ours != "head" and (ours == "label") == is_output]
        column = self.columns[self.choose("column", names)]
        return "position" if column == "id" else column

    def bounds(self) -> str:
        return self.take("a list of bounds").replace(" ", "").replace("|", ",")

    def feature(self) -> Template:
        match function := self.choose("function", _FUNCTIONS):
            case "InputColumn" | "OutputColumn":
                column = self.column(is_output=function == "OutputColumn")
                return (f"{self.address()}.{column}",)
            case "InputTable":
                return self.table()
            case "Exists":
                return (f"exists({self.address()})",)
            case "OutputArc":
                self.choose("column", [*self.columns, "HEAD"])
                return (f"arc({self.address()},{self.address()})",)
            case "InputArc":
                column = self.column()
                return (f"arc({self.address()},{self.address()},via_{column})",)
            case "InputArcDir":
                column, word = self.column(), self.address()
                return (f"direction({word},{word}.via_{column})",)
            case "Distance":
                return (f"gap({self.address()},{self.address()},{self.bounds()})",)
            case "NumOf":
                word, side = self.address(), self.choose("relation", _VALENCIES)
                return f"bins({word}.{_VALENCIES[side]},{self.bounds()})", f"exists({word})"
            case "Merge" | "Merge3":
                return self.feature() + self.feature() + (self.feature() if function == "Merge3" else ())
        return self.cut(function)

    def table(self) -> Template:
        """A column of the input, or the nearest that templates come to one that dependents have filled."""
        if self.tokens and self.tokens[-1] not in (*self.tables, *self.columns):
            raise UsageError(f"'{self.tokens[-1]}' is no column; name the file of its propagation with -fp")
        if not (self.tokens and self.tokens[-1] in self.tables):
            column = self.column()
            return (f"{self.address()}.{column}",)
        self.tokens[-1] = self.tables[self.tokens[-1]]
        column, word = self.column(is_output=self.columns.get(self.tokens[-1]) == "label"), self.address()
        values = () if column == "label" else (f"{word}.ldep.{column}", f"{word}.rdep.{column}")
        return f"{word}.llabels", f"{word}.rlabels", *values

    def cut(self, function: str) -> Template:
        atom, *others = atoms = self.feature()
        if atom.endswith(".llabels") and function == "Split":  # of a table's set of values
            self.take("a separator")
            return atoms
        if others or "(" in atom or atom.endswith((".label", ".position")):
            raise UsageError(f"{function} is supported only for the text of an InputColumn")
        if function != "Split":
            length = self.number()
            return (f"{atom}:{function.lower()}{length}" if length else atom,)
        pattern = self.take("a separator")
        if not re.fullmatch(rf"{_SEPARATOR}\+?(\|{_SEPARATOR}\+?)*", pattern):
            raise UsageError(f"Split is supported only at single characters, such as \\| or _|\\., not at {pattern}")
        characters = "".join(separator[-1] for separator in re.findall(_SEPARATOR, pattern))
        return (f"{atom}:split[{''.join(f'%{byte:02X}' for byte in characters.encode())}]",)

    def address(self) -> str:
        name = self.choose("data structure or step", [*self.layout.structures, *_STEPS])
        if name in _STEPS:
            address = self.address()
            # The new arc has made d the outermost dependent, and MaltParser looks before it is made.
            if self.arc and (address, name) == ("h", "ldep" if self.arc[0] == "d" else "rdep"):
                return "d.inner"
            return address + _STEPS[name]
        structure, index = self.layout.structures[name], self.number()
        word = structure.first if structure.first and not index else f"{structure.start}{index + structure.shift}"
        return self.from_arc(word, self.arc) if self.arc else word

    def from_arc(self, word: str, arc: tuple[str, str]) -> str:
        """The move has shifted the stack and the buffer, but the arc's ends still know their old neighbours."""
        for focus, end in zip(self.layout.focus, arc, strict=True):
            depth = int(word[1:]) - int(focus[1:])
            if word[0] == focus[0] and depth >= 0:
                return end + (".below" if word[0] == "s" else ".after") * depth
        return word
