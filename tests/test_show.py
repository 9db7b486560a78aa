"""`arcwise show`."""

from xml.etree import ElementTree

import pytest
from test_breakdown import write


def test_terminal(run, tmp_path):
    path = write(tmp_path / "in", [2, 3, 0], forms=["The", "dog", "\x1b[2J\u202e"], labels=["det", "nsubj", "root"])
    assert run("show", input=path.read_bytes()).stdout.splitlines() == [
        "# Sentence 1",
        "1 X 2 det     ╭> The",
        "2 X 3 nsubj ╭>╰─ dog",
        r"3 X 0 root  ╰─── \x1b[2J\u202e",
        "",
    ]


def test_non_trees_are_drawn(run, tmp_path):
    path = write(tmp_path / "in", [2, 1, 3, "_", 99], forms=["<a>", "&", "\x01", "d", "e"])
    assert run("show", path).stdout.splitlines()[1:3] == ["1 X 2 dep ╭─┬> <a>", "2 X 1 dep ╰>╰─ &"]
    assert run("show", path, "-o", tmp_path / "out.svg").exit_code == 0
    texts = set(ElementTree.parse(tmp_path / "out.svg").getroot().itertext())
    assert {"<a>", "&", r"\x01", "dep (own head)", "dep (no head)"} <= texts


def test_deep_nesting_is_cut_short(run, tmp_path):
    lines = run("show", write(tmp_path / "in", range(10_000))).stdout.splitlines()
    assert max(map(len, lines)) < 120
    assert lines[-2].endswith("not drawn: 9959")


def test_choosing_sentences(run, tmp_path):
    path = write(tmp_path / "in", *[[0, 1]] * 201)
    path.write_text("# sent_id = first\n" + path.read_text())
    titles = [line for line in run("show", path, "-s", "3,7-8", "--id", "first").stdout.splitlines() if "#" in line]
    assert titles == ["# Sentence 1: first", "# Sentence 3", "# Sentence 7", "# Sentence 8"]


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("-s 0", 2, "from 1"),
        ("-s 3-2", 2, "from 1"),
        ("-s 202", 1, "is 201"),
        ("--id x", 1, "'x'"),
        ("--svg", 2, "200"),
    ],
)
def test_refusals(run, tmp_path, options, status, cause):
    result = run("show", write(tmp_path / "in", *[[0, 1]] * 201), *options.split())
    assert result.exit_code == status
    assert cause in result.stderr
