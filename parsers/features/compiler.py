"""Compiles templates into a program that computes each distinct atom once. docs/features.md gives the language."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import xxhash

from arcwise._core.batch import Field
from arcwise._core.program import COUNTED_TAGS, GAPS, INPUT_REGISTERS, NODE_FIELDS, Operation, Program
from arcwise._core.words import Attribute, hash_text
from arcwise.errors import UsageError
from arcwise.features.lexicon import WHOLE_FIELDS, Lexicon
from arcwise.features.scopes import Scope
from arcwise.features.templates import expand

DISTANCE_BINS = (1, 2, 3, 4, 5, 6, 8, 11, 16, 26)

_LINKS = {
    **{link: (link,) for link in ("head", "ldep", "rdep", "inner", "outer", "ledge", "redge")},
    "ldep2": ("ldep", "inner"),
    "rdep2": ("rdep", "inner"),
}
_ENDS = {"root": Operation.CONSTANT, "last": Operation.LAST}
_TREE_VALUES = ("label", "llabels", "rlabels")
_VALENCIES = ("lvalency", "rvalency", "valency")
_WORD_VALUES = (*WHOLE_FIELDS, "feats[NAME]", "prefix3", "suffix3", "shape")
_FUNCTIONS = {"distance": 2, "direction": 2, "between": 3, "agree": 2, "agreement": 2}

_CALL = re.compile(r"(\w+)\((.*)\)")
_VALUE = re.compile(r"([^\[]*)\.(\w+(?:\[.+\])?)")
_START = re.compile(r"([a-z]+)([0-9]{0,2})")
_OFFSET = re.compile(r"[+-][0-9]{1,2}")
_AFFIX = re.compile(r"(prefix|suffix)([1-9][0-9]?)")

CompiledTemplate = tuple[int, list[tuple[int, int]]]


class Atom(NamedTuple):
    register: int
    is_small: bool = False  # a count or a bin, rather than a hash


def compile_templates(
    templates: Iterable[str], scope: Scope, lexicon: Lexicon
) -> tuple[Program, list[CompiledTemplate]]:
    """The program and hashing recipes for `arcwise._core.weights`. Adds the columns that they read to `lexicon`."""
    compiler = _Compiler(scope, lexicon)
    compiled = []
    for atoms in expand(templates, len(lexicon.attributes), len(lexicon.counted_tags)):
        try:
            compiled.append(compiler.template(atoms))
        except UsageError as error:
            raise UsageError(f"feature template '{' '.join(atoms)}': {error}") from None
    if not compiled:
        raise UsageError("a list of features is empty, or has only FEATS attributes and the treebank has none")
    return Program(list(compiler.registers), compiler.tables), compiled


def _unknown(kind: str, name: str, choices: Iterable[str]) -> UsageError:
    from arcwise.config import suggest

    return UsageError(f"there is no {kind} '{name}' here; {suggest(name, choices)}")


class _Compiler:
    def __init__(self, scope: Scope, lexicon: Lexicon) -> None:
        self.scope, self.lexicon = scope, lexicon
        self.registers: dict[tuple[int, int, int, int], int] = {}
        self.tables: list[int] = []
        self.table_starts: dict[tuple[int, ...], int] = {}
        self.atoms: dict[str, Atom] = {}

    def template(self, texts: Sequence[str]) -> CompiledTemplate:
        """The hash depends on the template's text alone, so models that share a template share its features."""
        name = " ".join(texts)
        if "#" in name:
            name = re.sub(r"\[#\d+\]", lambda match: f"[{self.attribute_name(match[0][1:-1])}]", name)
            name = re.sub(r",(#\d+)\)", lambda match: f",{self.tag_name(match[1])})", name)
        atoms = [self.atom(text) for text in texts]
        numbers = [xxhash.xxh32_intdigest(name.encode(), seed) | 1 for seed in range(len(atoms) + 1)]
        if atoms[-1].is_small:
            numbers[-1] = 0
        return numbers[0], [(atom.register, number) for atom, number in zip(atoms, numbers[1:], strict=True)]

    def emit(self, operation: Operation, a: int = 0, b: int = 0, c: int = 0) -> int:
        return self.registers.setdefault((operation, a, b, c), INPUT_REGISTERS + len(self.registers))

    def atom(self, text: str) -> Atom:
        if text not in self.atoms:
            if call := _CALL.fullmatch(text):
                self.atoms[text] = self.call(call[1], call[2].split(","))
            elif value := _VALUE.fullmatch(text):
                self.atoms[text] = self.value(self.address(value[1]), value[2])
            else:
                raise UsageError(f"'{text}' is neither ADDRESS.VALUE, such as d.upos, nor a function")
        return self.atoms[text]

    def address(self, text: str) -> int:
        start, *steps = re.split(r"(?=[.+-])", text)
        register = self.start(start)
        for step in steps:
            if _OFFSET.fullmatch(step):
                register = self.emit(Operation.OFFSET, register, c=int(step))
            elif step[0] == "." and step[1:] in _LINKS:
                for field in _LINKS[step[1:]]:
                    register = self.node(register, field)
            else:
                raise _unknown("link", step.lstrip("."), _LINKS)
        return register

    def start(self, name: str) -> int:
        if name in _ENDS:
            return self.emit(_ENDS[name])
        match = _START.fullmatch(name)
        start = self.scope.starts.get(match[1]) if match else None
        if not match or not start or bool(match[2]) != bool(start.link):
            names = [name + "0" * bool(start.link) for name, start in self.scope.starts.items()]
            raise _unknown("address", name, [*names, *_ENDS])
        register = start.register
        for _ in range(int(match[2] or 0)):
            register = self.node(register, str(start.link))
        return register

    def node(self, address: int, field: str) -> int:
        if not self.scope.has_tree:
            raise UsageError(f"'{field}' needs a tree, and these features are computed before there is one")
        return self.emit(Operation.NODE, self.emit(Operation.NODE_ROW, address), c=NODE_FIELDS.index(field))

    def word(self, address: int, field: Field, attribute: Attribute, parameter: int = 0) -> int:
        column = self.lexicon.column(field, attribute, parameter)
        return self.emit(Operation.WORD, self.emit(Operation.WORD_ROW, address), c=column)

    def value(self, address: int, name: str) -> Atom:
        if name in WHOLE_FIELDS:
            return Atom(self.word(address, WHOLE_FIELDS[name], Attribute.WHOLE))
        if name in _TREE_VALUES:
            return Atom(self.node(address, name))
        if name == "valency":
            sides = self.node(address, "lvalency"), self.node(address, "rvalency")
            return Atom(self.emit(Operation.COMBINE, *sides, 1), is_small=True)
        if name in _VALENCIES:
            return Atom(self.node(address, name), is_small=True)
        if name == "shape":
            return Atom(self.word(address, Field.FORM, Attribute.SHAPE))
        if affix := _AFFIX.fullmatch(name):
            return Atom(self.word(address, Field.FORM, Attribute[affix[1].upper()], int(affix[2])))
        if name.startswith("feats["):
            return Atom(self.feature(address, self.attribute_name(name[6:-1])))
        raise _unknown("value", name, (*_WORD_VALUES, *_TREE_VALUES, *_VALENCIES))

    def feature(self, address: int, attribute: str) -> int:
        return self.word(address, Field.FEATS, Attribute.FEATURE, hash_text(attribute))

    def attribute_name(self, text: str) -> str:
        return _numbered(text, self.lexicon.attributes)

    def tag_name(self, text: str) -> str:
        return _numbered(text, self.lexicon.counted_tags)

    def call(self, function: str, arguments: list[str]) -> Atom:
        if function not in _FUNCTIONS:
            raise _unknown("function", function, _FUNCTIONS)
        if len(arguments) != _FUNCTIONS[function]:
            raise UsageError(f"{function} takes {_FUNCTIONS[function]} arguments")
        if function == "agree":
            return Atom(self.emit(Operation.AGREE, *(self.atom(text).register for text in arguments)), is_small=True)
        first, second = self.address(arguments[0]), self.address(arguments[1])
        if function == "agreement":
            return Atom(self.agreement(first, second))
        if function == "between":
            return Atom(self.between(first, second, arguments[2]), is_small=True)
        return Atom(self.distance(first, second, DISTANCE_BINS if function == "distance" else (1,)), is_small=True)

    def agreement(self, first: int, second: int) -> int:
        """Which of all the FEATS attributes agree, and which clash."""
        register = self.emit(Operation.CONSTANT)
        for attribute in self.lexicon.attributes:
            agrees = self.emit(Operation.AGREE, self.feature(first, attribute), self.feature(second, attribute))
            register = self.emit(Operation.COMBINE, register, agrees, 3)
        return register

    def between(self, first: int, second: int, tag: str) -> int:
        self.lexicon.column(Field.UPOS, Attribute.TAG_SLOT)  # the counts come with this column
        rows = [self.emit(Operation.TALLY_ROW, first, second, end) for end in (0, 1)]
        slot = 0
        if tag.endswith(".upos"):
            own_slot = self.word(self.address(tag.removesuffix(".upos")), Field.UPOS, Attribute.TAG_SLOT)
            rows = [self.emit(Operation.COMBINE, row, own_slot, 1) for row in rows]
        elif self.tag_name(tag) in self.lexicon.counted_tags[:COUNTED_TAGS]:
            slot = self.lexicon.counted_tags.index(self.tag_name(tag))
        else:
            return self.emit(Operation.CONSTANT)
        before, through = (self.emit(Operation.TALLY, row, c=slot - slot % 4) for row in rows)
        return self.emit(Operation.COUNT, before, through, slot % 4)

    def distance(self, first: int, second: int, bins: Sequence[int]) -> int:
        """Codes 0 to 2 are for a missing word and the root; then come the leftward bins, and the rightward ones."""
        table = [
            code if isinstance(gap, str) else 3 + (gap > 0) * len(bins) + bisect_right(bins, abs(gap))
            for code, gap in enumerate(GAPS)
        ]
        return self.look_up(self.emit(Operation.GAP, first, second), table)

    def look_up(self, register: int, table: Sequence[int]) -> int:
        start = self.table_starts.setdefault(tuple(table), len(self.tables))
        if start == len(self.tables):
            self.tables += table
        return self.emit(Operation.LOOK_UP, register, c=start)


def _numbered(text: str, names: Sequence[str]) -> str:
    """A filled-in wildcard (`#3`) as the name that it stands for."""
    return names[int(text[1:])] if re.fullmatch(r"#[0-9]{1,2}", text) and int(text[1:]) < len(names) else text
