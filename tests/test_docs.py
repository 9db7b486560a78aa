"""The examples of the README and docs run on the sample treebank, and their links lead somewhere."""

import gzip
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from models import DATA, DEV, TEST, TRAIN, trained
from trees import sentences

import arcwise

ROOT = DATA.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# These need a network, a cluster, PyTorch or a build, or write to the home folder.
SKIPPED_BLOCK = re.compile(r"--cluster|cluster=|sbatch|SLURM|neural|transformer|~/|cibuildwheel")
SKIPPED_LINE = re.compile(
    r"^(make|pip|python -m benchmarks|.*\.ci/|.*arcwise download (?!--list)|.* ud:).*\n", re.MULTILINE
)
PLACEHOLDERS = {"features NAME": "features moves"}

# The files that the examples take for granted.
COPIES = {
    TRAIN: "train.conllu train.conll a.conllu b.conllu.gz english.conllu en_ewt/train.conllu",
    DEV: "dev.conllu flights.conllu wolof.conllu en_ewt/dev.conllu",
    TEST: "test.conllu test.conll text.conllu text.conllu.gz tagged.conllu more.conllu.gz gothic.conllu "
    "flights-dev.conllu en_ewt/test.conllu",
}
MODELS = {"malt:fast": "my.model web.model", "mst:fast": "mst.model stack.model", "pipeline:fast": "en.model"}
PARSES = {
    ("malt:fast", TEST): "malt.conllu parsed.conllu",
    ("mst:fast", TEST): "mst.conllu mst.conllu.gz",
    ("malt", TEST): "other.conllu other.conllu.gz",
    ("malt:fast", DEV): "malt.dev",
    ("mst:fast", DEV): "mst.dev",
    ("malt", DEV): "other.dev",
}


def examples(page):
    for language, code in FENCED.findall(page.read_text()):
        if SKIPPED_BLOCK.search(code):
            continue
        if language == "sh":
            code = SKIPPED_LINE.sub("", code.replace("\\\n", ""))
        if language in ("sh", "python") and code.strip():
            for placeholder, value in PLACEHOLDERS.items():
                code = code.replace(placeholder, value)
            yield language, code


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    shutil.copytree(DATA, folder / "data")
    (folder / "en_ewt").mkdir()
    for source, names in COPIES.items():
        for name in names.split():
            (folder / name).write_bytes((gzip.compress if name.endswith(".gz") else bytes)(source.read_bytes()))
    for spec, names in MODELS.items():
        for name in names.split():
            trained(spec).save(folder / name)
    for (spec, source), names in PARSES.items():
        for name in names.split():
            trained(spec).parse_files(source, folder / name)
    (folder / "words.txt").write_text("\n".join(" ".join(row[1] for row in s) for s in sentences(TEST.read_text())))
    story = (ROOT / "examples" / "story.txt").read_text()  # too short for two parsers to be sure to agree somewhere
    (folder / "story.txt").write_text(f"{story}\n{arcwise.read(TEST).text}")
    (folder / "old.tab").write_text("Café\tNN\t0\troot\n", encoding="latin-1")
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_examples_run(page, files, tmp_path):
    folder = shutil.copytree(files, tmp_path / "work")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in examples(page):
        command = ["bash", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        result = subprocess.run(
            command, cwd=folder, env=environment, input="", capture_output=True, text=True, timeout=300
        )
        # A failure early in a pipeline leaves no exit status.
        is_clean = not re.search(r"^(Traceback|arcwise: error|error:)", result.stderr, re.MULTILINE | re.IGNORECASE)
        assert result.returncode == 0 and is_clean, f"{code}\n{result.stderr}"


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text()))
    assert listed == {page.name for page in (ROOT / "docs").glob("*.md")}


def test_the_changelog_has_this_version():
    assert f"\n## {arcwise.__version__}\n" in (ROOT / "CHANGELOG.md").read_text()
