"""Compiles templates into a program that computes each distinct atom once. docs/features.md gives the language."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import unquote

import xxhash

from arcwise._core.scoring.program import COUNTED_TAGS, GAPS, INPUT_REGISTERS, NODE_FIELDS, Operation, Program
from arcwise._core.scoring.words import FIRST_NUMBER, Attribute, hash_text
from arcwise._core.text.batch import Field
from arcwise.errors import UsageError
from arcwise.features.layout import Cut, Layout, Parameter
from arcwise.features.lexicon import WHOLE_FIELDS
from arcwise.features.scopes import Scope
from arcwise.features.templates import expand

DISTANCE_BINS = (1, 2, 3, 4, 5, 6, 8, 11, 16, 26)

_LINKS = {
    **{link: (link,) for link in ("head", "ldep", "rdep", "inner", "outer", "ledge", "redge", "below", "after")},
    "ldep2": ("ldep", "inner"),
    "rdep2": ("rdep", "inner"),
}
_WALKS = ("lsib", "rsib", "anc", "panc", "ldesc", "rdesc", "pldesc", "prdesc")
_POINTERS = {f"via_{name}": field for name, field in WHOLE_FIELDS.items()}
_NO_WORD = -1
_ENDS = {"root": Operation.CONSTANT, "last": Operation.LAST}
_TREE_VALUES = ("label", "llabels", "rlabels")
_VALENCIES = ("lvalency", "rvalency", "valency")
_WORD_VALUES = (*WHOLE_FIELDS, "feats[NAME]", "prefix3", "suffix3", "shape", "stem", "rest", "position")
_MOST_BOUNDS = 64
_FUNCTIONS = {  # the fewest arguments, and the most
    **dict.fromkeys(("distance", "direction", "agree", "equal", "agreement"), (2, 2)),
    "between": (3, 3),
    "exists": (1, 1),
    "arc": (2, 3),
    "gap": (3, 2 + _MOST_BOUNDS),
    "bins": (2, 1 + _MOST_BOUNDS),
}

_GUIDE_LINKS = ("head", "ldep", "rdep", "inner", "outer", "ledge", "redge")

_GUIDED = re.compile(r"guide([0-9]{1,2})_(\w+)")
_CALL = re.compile(r"(\w+)\((.*)\)")
_VALUE = re.compile(r"([^\[]*)\.(\w+(?:\[.+\])?)")
_CUT_VALUE = re.compile(r"([^\[:]*)\.(\w+):(.+)")
_PART = re.compile(r"split#([0-9]{1,2})(?:\[(.+)\])?")
_START = re.compile(r"([a-z]+)([0-9]{0,2})")
_OFFSET = re.compile(r"[+-][0-9]{1,2}")
_AFFIX = re.compile(r"(prefix|suffix)([1-9][0-9]?)")

type CompiledTemplate = tuple[int, list[tuple[int, int]]]


class Atom(NamedTuple):
    register: int
    is_small: bool = False  # a count or a bin, rather than a hash


def compile_templates(
    templates: Iterable[str], scope: Scope, layout: Layout, wildcards: Sequence[Sequence[str]] = ()
) -> tuple[Program, list[CompiledTemplate]]:
    """The program and hashing recipes for `arcwise._core.scoring.weights`.

    `wildcards` are the attributes and tags that `*` stands for, if they are not the lexicon's.
    """
    compiler = _Compiler(scope, layout, *(wildcards or (layout.lexicon.attributes, layout.lexicon.counted_tags)))
    compiled = []
    for atoms in expand(templates, len(compiler.attributes), len(compiler.wild_tags)):
        try:
            compiled.append(compiler.template(atoms))
        except UsageError as error:
            raise UsageError(f"feature template '{' '.join(atoms)}': {error}") from None
    if not compiled:
        raise UsageError("a list of features is empty, or has only FEATS attributes and the treebank has none")
    return Program(list(compiler.registers), compiler.tables), compiled


def _unknown(kind: str, name: str, choices: Iterable[str]) -> UsageError:
    from arcwise.system.config import suggest

    return UsageError(f"there is no {kind} '{name}' here; {suggest(name, choices)}")


class _Compiler:
    def __init__(self, scope: Scope, layout: Layout, attributes: Sequence[str], wild_tags: Sequence[str]) -> None:
        self.scope, self.layout, self.lexicon = scope, layout, layout.lexicon
        self.attributes, self.wild_tags = attributes, wild_tags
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
            name = re.sub(r":split#\d+", ":split", name)  # a part means the same in any place
        atoms = [self.atom(text) for text in texts]
        numbers = [xxhash.xxh32_intdigest(name.encode(), seed) | 1 for seed in range(len(atoms) + 1)]
        if atoms[-1].is_small:
            numbers[-1] = 0
        return numbers[0], [(atom.register, number) for atom, number in zip(atoms, numbers[1:], strict=True)]

    def emit(self, operation: Operation, a: int = 0, b: int = 0, c: int = 0) -> int:
        return self.registers.setdefault((operation, a, b, c), INPUT_REGISTERS + len(self.registers))

    def atom(self, text: str) -> Atom:
        if text not in self.atoms:
            if text in self.scope.values:
                self.atoms[text] = Atom(self.scope.values[text], is_small=True)
            elif self.scope.attributes:
                self.atoms[text] = self.attribute(text)
            elif call := _CALL.fullmatch(text):
                self.atoms[text] = self.call(call[1], call[2].split(","))
            elif cut := _CUT_VALUE.fullmatch(text):
                if cut[2] not in WHOLE_FIELDS:
                    raise _unknown("column", cut[2], WHOLE_FIELDS)
                cuts = tuple(map(read_cut, cut[3].split(":")))
                self.atoms[text] = Atom(self.word(self.address(cut[1]), WHOLE_FIELDS[cut[2]], Attribute.CUT, cuts))
            elif value := _VALUE.fullmatch(text):
                self.atoms[text] = self.value(self.address(value[1]), value[2])
            else:
                raise UsageError(f"'{text}' is neither ADDRESS.VALUE, such as d.upos, nor a function")
        return self.atoms[text]

    def attribute(self, text: str) -> Atom:
        address, _, name = text.partition(".")
        if name not in self.scope.attributes:
            raise _unknown("value", name, self.scope.attributes)
        row = self.emit(Operation.WORD_ROW, self.address(address))
        return Atom(self.emit(Operation.WORD, row, c=self.scope.attributes.index(name)))

    def address(self, text: str) -> int:
        start, *steps = re.split(r"(?=[.+-])", text)
        register = self.start(start)
        for step in steps:
            if _OFFSET.fullmatch(step):
                register = self.emit(Operation.OFFSET, register, c=int(step))
            else:
                register = self.follow(register, step.removeprefix("."))
        return register

    def follow(self, address: int, link: str) -> int:
        if (guided := _GUIDED.fullmatch(link)) and guided[2] in _GUIDE_LINKS:
            return self.guide(address, int(guided[1]), guided[2])
        if link in _POINTERS:
            return self.pointer(address, _POINTERS[link])
        if link in _WALKS:
            return self.walk(address, link)
        if link not in _LINKS:
            raise _unknown("link", link, (*_LINKS, *_WALKS, *_POINTERS))
        for field in _LINKS[link]:
            address = self.node(address, field)
        return address

    def walk(self, address: int, link: str) -> int:
        self.require_tree(link)
        if link in ("anc", "panc"):
            return self.emit(Operation.TOP, address if link == "anc" else self.node(address, "head"))
        if link in ("lsib", "rsib"):
            is_left = self.emit(Operation.LESS, address, self.node(address, "head"))
            siblings = ("outer", "inner") if link == "lsib" else ("inner", "outer")
            return self.choose(is_left, *(self.node(address, sibling) for sibling in siblings))
        is_leftward = link.endswith("ldesc")
        proper = self.emit(Operation.DESCENDANT, address, c=1 if is_leftward else -1)
        if link.startswith("p"):
            return proper
        is_further = self.emit(Operation.LESS, *((proper, address) if is_leftward else (address, proper)))
        return self.choose(self.exists(proper), self.choose(is_further, proper, address), address)

    def pointer(self, address: int, field: Field) -> int:
        """The word whose ID stands in a column."""
        number = self.emit(
            Operation.COMBINE, self.constant(-FIRST_NUMBER), self.word(address, field, Attribute.NUMBER), 1
        )
        word = self.emit(Operation.ADDRESS, number)
        if not self.lexicon.is_mirrored:
            return word
        end = self.emit(Operation.COMBINE, self.emit(Operation.LAST), self.constant(1), 1)
        return self.choose(self.is_word(word), self.emit(Operation.COMBINE, word, end, -1), word)

    def constant(self, value: int) -> int:
        return self.emit(Operation.CONSTANT, c=value)

    def choose(self, condition: int, then: int, otherwise: int) -> int:
        return self.emit(Operation.CHOOSE, then, otherwise, condition)

    def exists(self, address: int) -> int:
        return self.emit(Operation.LESS, self.constant(_NO_WORD), address)

    def is_word(self, address: int) -> int:
        return self.emit(Operation.LESS, self.constant(0), address)

    def start(self, name: str) -> int:
        if name in _ENDS:
            return self.emit(_ENDS[name])
        match = _START.fullmatch(name)
        if match and match[2] and match[1] in ("l", "r"):
            return self.context(name, int(match[2]) if match[1] == "l" else -1 - int(match[2]))
        if match and match[2] and match[1] == "w" and "n" in self.scope.starts:
            return self.swapped(int(match[2]))
        start = self.scope.starts.get(match[1]) if match else None
        if not match or not start or bool(match[2]) != bool(start.link):
            names = [name + "0" * bool(start.link) for name, start in self.scope.starts.items()]
            raise _unknown("address", name, [*names, *_ENDS])
        register = start.register
        for _ in range(int(match[2] or 0)):
            register = self.node(register, str(start.link))
        return register

    def context(self, name: str, number: int) -> int:
        self.require_tree(name)
        left, right = map(self.start, ("h", "d") if "h" in self.scope.starts else ("s0", "b0"))
        return self.emit(Operation.CONTEXT, left, right, number)

    def swapped(self, number: int) -> int:
        word = self.node(self.swapped(number - 1), "after") if number else self.start("b0")
        return self.choose(self.emit(Operation.EQUAL, word, self.start("n0")), self.constant(_NO_WORD), word)

    def require_tree(self, name: str) -> None:
        if not self.scope.has_tree:
            raise UsageError(f"'{name}' needs a tree, and these features are computed before there is one")

    def node(self, address: int, field: str) -> int:
        self.require_tree(field)
        return self.emit(Operation.NODE, self.emit(Operation.NODE_ROW, address), c=NODE_FIELDS.index(field))

    def word(self, address: int, field: Field, attribute: Attribute, parameter: Parameter = 0) -> int:
        column = self.layout.column(field, attribute, parameter)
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
        if (guided := _GUIDED.fullmatch(name)) and guided[2] in (*_TREE_VALUES, *_VALENCIES[:2]):
            return Atom(self.guide(address, int(guided[1]), guided[2]), is_small=guided[2] in _VALENCIES)
        if name == "position":
            return Atom(address)
        if name in ("shape", "stem", "rest"):
            return Atom(self.word(address, Field.FORM, Attribute[name.upper()]))
        if affix := _AFFIX.fullmatch(name):
            return Atom(self.word(address, Field.FORM, Attribute[affix[1].upper()], int(affix[2])))
        if name.startswith("feats["):
            return Atom(self.feature(address, self.attribute_name(name[6:-1])))
        raise _unknown("value", name, (*_WORD_VALUES, *_TREE_VALUES, *_VALENCIES))

    def guide(self, address: int, number: int, field: str) -> int:
        if not 1 <= number <= self.lexicon.n_guides:
            raise UsageError(f"there is no guide {number}; templates that read a guide belong under `guided`")
        column = self.layout.guide_column(number - 1, field)
        return self.emit(Operation.WORD, self.emit(Operation.WORD_ROW, address), c=column)

    def feature(self, address: int, attribute: str) -> int:
        return self.word(address, Field.FEATS, Attribute.FEATURE, hash_text(attribute))

    def attribute_name(self, text: str) -> str:
        return _numbered(text, self.attributes)

    def tag_name(self, text: str) -> str:
        return _numbered(text, self.wild_tags)

    def call(self, function: str, arguments: list[str]) -> Atom:
        if function not in _FUNCTIONS:
            raise _unknown("function", function, _FUNCTIONS)
        fewest, most = _FUNCTIONS[function]
        if not fewest <= len(arguments) <= most:
            count = f"{fewest} to {most}" if fewest < most else most
            raise UsageError(f"{function} takes {count} argument{'s' * (most > 1)}")
        if function == "exists":
            return Atom(self.exists(self.address(arguments[0])), is_small=True)
        if function == "bins":
            if not arguments[0].endswith(("valency", ".position")):
                raise UsageError("bins takes a valency or a position, then the bounds")
            return Atom(self.bin(self.atom(arguments[0]).register, arguments[1:]), is_small=True)
        if function in ("agree", "equal"):
            registers = (self.atom(text).register for text in arguments)
            return Atom(self.emit(Operation[function.upper()], *registers), is_small=True)
        first, second = self.address(arguments[0]), self.address(arguments[1])
        if function == "arc":
            return Atom(self.arc(first, second, *arguments[2:]), is_small=True)
        if function == "gap":
            size = self.bin(self.emit(Operation.COMBINE, first, second, -1), ["0", *arguments[2:]])
            for end in (first, second):
                size = self.choose(self.is_word(end), size, self.constant(0))
            return Atom(size, is_small=True)
        if function == "agreement":
            return Atom(self.agreement(first, second))
        if function == "between":
            return Atom(self.between(first, second, arguments[2]), is_small=True)
        return Atom(self.distance(first, second, DISTANCE_BINS if function == "distance" else (1,)), is_small=True)

    def arc(self, first: int, second: int, link: str = "head") -> int:
        """2 if the link leads from the first word to the second, 1 if it leads back, else 0."""
        forth, back = (
            self.choose(self.exists(b), self.emit(Operation.EQUAL, self.follow(a, link), b), self.constant(0))
            for a, b in ((first, second), (second, first))
        )
        return self.emit(Operation.COMBINE, forth, back, 2)

    def bin(self, register: int, bounds: Sequence[str]) -> int:
        if not all(re.fullmatch(r"[0-9]{1,9}", bound) for bound in bounds):
            raise UsageError("the bounds of bins are whole numbers, such as 0,1,2,5")
        return self.look_up(register, [len(bounds), *map(int, bounds)], Operation.BIN)

    def agreement(self, first: int, second: int) -> int:
        """Which of all the FEATS attributes agree, and which clash."""
        register = self.emit(Operation.CONSTANT)
        for attribute in self.attributes:
            agrees = self.emit(Operation.AGREE, self.feature(first, attribute), self.feature(second, attribute))
            register = self.emit(Operation.COMBINE, register, agrees, 3)
        return register

    def between(self, first: int, second: int, tag: str) -> int:
        self.layout.column(Field.UPOS, Attribute.TAG_SLOT)  # the counts come with this column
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

    def look_up(self, register: int, table: Sequence[int], operation: Operation = Operation.LOOK_UP) -> int:
        start = self.table_starts.setdefault(tuple(table), len(self.tables))
        if start == len(self.tables):
            self.tables += table
        return self.emit(operation, register, c=start)


def read_cut(text: str) -> Cut:
    if affix := _AFFIX.fullmatch(text):
        return Attribute[affix[1].upper()], int(affix[2]), ""
    if part := _PART.fullmatch(text):
        return Attribute.PART, int(part[1]), unquote(part[2] or "|")
    raise _unknown("cut", text, ("prefix3", "suffix3", "split", "split[CHARACTERS]"))


def _numbered(text: str, names: Sequence[str]) -> str:
    """A filled-in wildcard (`#3`) as the name that it stands for."""
    return names[int(text[1:])] if re.fullmatch(r"#[0-9]{1,2}", text) and int(text[1:]) < len(names) else text
