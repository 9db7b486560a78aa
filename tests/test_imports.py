"""Imports point one way, those inside functions too."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import arcwise
import arcwise._core
import arcwise.cli
from arcwise.cli.app import COMMANDS
from arcwise.models.registry import KINDS

# A package may import those before it. The kernels are in `_core`.
ORDER = """errors progress configs _core decoders system treebank drawing evaluation pipeline features syntax learning
tokenizer tagger malt mst neural induction models training ensemble adaptation experiments checking cluster compat cli
__main__""".split()  # noqa: SIM905


def find_modules():
    modules = {}
    for package in (arcwise, arcwise._core, arcwise.cli):
        folder = Path(package.__file__).parent
        for path in folder.rglob("*"):
            if path.suffix in (".py", ".pyx", ".pxd"):
                name = ".".join([package.__name__, *path.relative_to(folder).with_suffix("").parts])
                modules.setdefault(name.removesuffix(".__init__"), set()).add(path)
    return modules


def imports_in(path, modules):
    text = path.read_text()
    if path.suffix != ".py":
        return set(re.findall(r"(?m)^\s*from (arcwise[\w.]*) c?import", text))
    names = set()
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {
                full if (full := f"{node.module}.{alias.name}") in modules else node.module for alias in node.names
            }
    return names & modules.keys()


def find_imports():
    modules = find_modules()
    graph = {
        name: {to for path in paths for to in imports_in(path, modules)} - {name} for name, paths in modules.items()
    }
    graph["arcwise.models.registry"] |= {
        f"arcwise.{name}" for kind in KINDS.values() for name in (kind.stage, kind.trainer)
    }
    graph["arcwise.cli.app"] |= {f"arcwise.cli.{name}" for name in COMMANDS.values()}
    del graph["arcwise"]  # the public names, and the version
    return {name: others - {"arcwise"} for name, others in graph.items()}


def test_no_module_imports_itself_by_any_detour():
    graph = find_imports()
    assert len(graph) > 200
    TopologicalSorter(graph).prepare()


def test_packages_import_only_earlier_ones():
    def place(module):
        return ORDER.index(module.split(".")[1])

    assert [
        (name, other) for name, others in find_imports().items() for other in others if place(other) > place(name)
    ] == []


def test_only_the_tables_import_by_name():
    users = {
        name for name, paths in find_modules().items() if any("import_module(" in path.read_text() for path in paths)
    }
    assert users == {"arcwise", "arcwise.models.registry", "arcwise.cli.app"}
