"""Tables and figures for papers, through a real LaTeX and a real Markdown parser."""

import json
import re
import shutil
import string
import subprocess
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from models import TEST, trained
from test_breakdown import write

AWKWARD = [
    r"\input{/dev/null}",
    "a&b",
    r"\&",
    "[1]",
    "*x*",
    "|[red]|",
    "50%",
    "$x^2$",
    "#_~",
    "<b>",
    "a--b",
    "``x''",
    '"q"',
    "}{",
    "^^5cend",
    "_a_",
    "&amp;",
    "é",
]
PREAMBLE = r"""\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern,booktabs,tikz-dependency}
\usepackage[paperwidth=150cm, paperheight=60cm]{geometry}\pagestyle{empty}"""


def typeset(body, folder):
    """The text of the finished page."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("needs pdflatex, with tikz-dependency, and pdftotext")
    (folder / "paper.tex").write_text(f"{PREAMBLE}\n\\begin{{document}}\n{body}\\end{{document}}\n")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-interaction=nonstopmode", "paper.tex"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stdout[-1000:]
    return subprocess.check_output(["pdftotext", "paper.pdf", "-"], cwd=folder, text=True).replace("\u2019", "'")


@pytest.fixture
def awkward(tmp_path):
    heads = list(range(len(AWKWARD)))
    gold = write(tmp_path / "gold", heads, forms=AWKWARD, labels=AWKWARD)
    systems = {"[a_b]&%": [0, 1, 1, *heads[3:]], "*two*": [0, 2, "_", *heads[3:]]}
    return gold, *(write(tmp_path / name, own, forms=AWKWARD, labels=AWKWARD) for name, own in systems.items())


def test_latex_tables(run, awkward, tmp_path):
    tables = run("evaluate", *awkward, "--by", "label", "--latex").stdout
    page = typeset(tables, tmp_path)
    assert all(text in page for text in [*AWKWARD, "[a_b]&%", "*two*", "mcnemar_p", "F1"])
    assert re.search(r"\{\[\}a\\_b.*\\textbf\{94\.44\}", tables)


def test_tikz(run, awkward, tmp_path):
    assert run("show", awkward[0], "-o", tmp_path / "one.tex").exit_code == 0
    page = typeset((tmp_path / "one.tex").read_text(), tmp_path)
    assert all(page.count(text) >= 2 for text in AWKWARD)  # as a word and as a label
    figure = run("show", awkward[0], awkward[2], "--tikz").stdout
    assert figure.count("edge below") == 2 and "(own head)" in typeset(figure, tmp_path)


def test_every_ascii_mark_survives_latex(run, tmp_path):
    forms = [f"x{mark}{mark}x" for mark in string.punctuation]
    page = typeset(run("show", write(tmp_path / "marks", range(len(forms)), forms=forms), "--tikz").stdout, tmp_path)
    assert [form for form in forms if form not in page.replace(" ", "")] == []


def test_markdown_tables(run, awkward):
    tables = run("evaluate", *awkward, "--by", "label", "--markdown").stdout
    tokens = MarkdownIt("js-default", {"html": True}).parse(tables)
    parts = [part for token in tokens if token.type == "inline" for part in token.children]
    assert {part.type for part in parts} == {"text", "strong_open", "strong_close"}
    assert {part.content for part in parts} >= {*AWKWARD, "[a_b]&%", "*two*"}
    assert sum(token.type == "table_open" for token in tokens) == 4


def test_f1_by_label(run, tmp_path):
    gold = write(tmp_path / "gold", [0, 1, 1, 1], labels=["root", "a", "a", "a"])
    system = write(tmp_path / "system", [0, 1, 1, 1], labels=["root", "a", "b", "b"])
    bins = json.loads(run("evaluate", gold, system, "--by", "label", "--json").stdout)["systems"][0]["by"]["label"]
    assert {own["bin"]: own["F1"] for own in bins} == {"a": 50, "root": 100, "b": 0}
    assert re.search(r"\na +3 +100.00 +33.33 +50.00\n", run("evaluate", gold, system, "--by", "label").stdout)


def test_significance_needs_no_breakdown(run, awkward):
    plain, broken_down = (json.loads(run("evaluate", *awkward, "--json", *by).stdout) for by in ([], ["--by", "pos"]))
    assert plain["significance"] == broken_down["significance"] and "by" not in plain["systems"][0]
    assert "mcnemar_p" in run("evaluate", *awkward, "--significance").stdout
    assert len(run("evaluate", *awkward).stdout.splitlines()) == 4
    assert "mcnemar" not in run("evaluate", *awkward, "--json", "--no-significance").stdout


def test_charts_are_files_with_legends(run, awkward, tmp_path):
    assert run("evaluate", *awkward, "--by", "depth,label", "--charts", tmp_path / "new" / "figures").exit_code == 0
    files = sorted((tmp_path / "new" / "figures").iterdir())
    assert [file.name for file in files] == ["depth-precision.svg", "depth-recall.svg"]
    assert {"[a_b]&%", "*two*"} <= set(ElementTree.parse(files[0]).getroot().itertext())


def test_two_files_show_where_they_differ(run, tmp_path):
    same, other = write(tmp_path / "same", [2, 0, 2]).read_text(), write(tmp_path / "other", [3, 0, 2]).read_text()
    (tmp_path / "a").write_text(same * 3), (tmp_path / "b").write_text(same + other + same)
    shown = run("show", tmp_path / "a", tmp_path / "b").stdout
    assert re.findall("Sentence (.)", shown) == ["2"] and re.findall(r"(?m)^(\d).*≠ (\d)", shown) == [("1", "3")]
    assert "≠" not in run("show", tmp_path / "a", tmp_path / "b", "-s", 3).stdout
    assert run("show", tmp_path / "a", tmp_path / "b", "--svg").stdout.count('class="wrong"') == 1
    for style in [], ["--svg"]:
        assert "same trees" in run("show", tmp_path / "a", tmp_path / "a", *style).stderr
    assert run("show", tmp_path / "a", tmp_path / "same").exit_code == 1


def test_confidence_is_shown(run):
    parsed = trained("mst:fast").parse(TEST.read_text(), confidence=True)
    chances = [tuple(map(float, pair)) for pair in re.findall(r"HeadProb=([\d.]+)\|LabelProb=([\d.]+)", parsed)]
    shown = re.findall(r"(\??) (\d\.\d\d)/(\d\.\d\d)", run("show", "--confidence", input=parsed).stdout)
    assert shown == [("?" * (min(pair) < 0.8), *(f"{value:.2f}" for value in pair)) for pair in chances]
    n_doubtful = sum(min(pair) < 0.8 for pair in chances)
    assert run("show", "--confidence", "--svg", input=parsed).stdout.count('class="doubtful"') == n_doubtful > 0
    assert run("adapt", "select", "-", "--least-certain", 999, input=parsed).stdout.count("Disputed=Yes") == n_doubtful
    assert "/" not in run("show", input=parsed).stdout
    assert "parse with --confidence" in run("show", TEST, "--confidence").stderr
