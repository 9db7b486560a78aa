"""The examples of the README and docs run on the sample treebank, and their links lead somewhere."""

import re
import shutil

import pytest
from manual import FENCED, PAGES, ROOT, examples, make_files, name_of, run_examples

import arcwise


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return make_files(tmp_path_factory.mktemp("examples"))


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=name_of)
def test_examples_run(page, files, tmp_path):
    run_examples(page, shutil.copytree(files, tmp_path / "work"))


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\((docs/[\w/-]+\.md)", (ROOT / "README.md").read_text()))
    assert listed == {name_of(page) for page in PAGES if page.parent != ROOT}


def test_the_changelog_has_this_version():
    assert f"\n## {arcwise.__version__}\n" in (ROOT / "CHANGELOG.md").read_text()
