"""`evaluate --report`, also in a real browser."""

import os
import shutil
from pathlib import Path

import pytest
from test_breakdown import write

MARKUP = ["</text></svg><script>document.title=1</script>", "<b>&amp;", "{{7*7}}"]
ARABIC_SCRIPT = ["مەن", "كىتاب", "ئوقۇدۇم"]
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def files(folder, forms=None, labels=None):
    trees = {"gold": [3, 3, 0], "one": [2, 3, 0], "<i>two": [2, 1, "_"]}
    return [write(folder / name, heads, forms=forms, labels=labels) for name, heads in trees.items()]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        # Playwright adds --no-sandbox unless asked for the sandbox, in which root cannot start Chromium.
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS, chromium_sandbox=os.geteuid() != 0)


@pytest.mark.parametrize("forms", [MARKUP, ARABIC_SCRIPT], ids=["markup", "right-to-left"])
def test_page_in_a_browser(run, browser, tmp_path, forms):
    report = tmp_path / "report.html"
    assert run("evaluate", *files(tmp_path, forms, MARKUP), "--report", report).exit_code == 0
    page, requests, complaints = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(report.as_uri())
    assert (requests, complaints) == ([report.as_uri()], [])
    assert page.locator("script, i, table b").count() == 0
    assert page.locator(".charts svg").count() == 10
    assert page.locator(".charts svg").first.locator("circle.dot").count() == 2

    diagram = page.locator("article .wide svg").first
    assert (diagram.locator(".missed").count(), diagram.locator(".wrong").count()) == (1, 1)
    assert diagram.locator(".form").all_text_contents() == forms
    boxes = [word.bounding_box() for word in diagram.locator(".form").all()]
    first, second, third = boxes[::-1] if forms is ARABIC_SCRIPT else boxes
    assert first["x"] + first["width"] < second["x"] < second["x"] + second["width"] < third["x"]

    page.get_by_text("Counts and scores").first.click()
    assert "66.67" in page.locator("details[open] table").inner_text()


def test_report_is_repeatable_and_leaves_the_scores_alone(run, tmp_path):
    inputs = files(tmp_path)
    for name in "ab":
        assert run("evaluate", *inputs, "--report", tmp_path / name).stdout == run("evaluate", *inputs).stdout
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_confusions(run, tmp_path):
    gold = write(tmp_path / "gold", [0, 1, 1, 1], labels=["root", "obj", "obj", "obl:x"])
    system = write(tmp_path / "system", [0, 1, 2, 1], labels=["root", "iobj", "iobj", "obl:y"])
    run("evaluate", gold, system, "--report", tmp_path / "page")
    section = (tmp_path / "page").read_text("utf-8").split('id="confusions"')[1].split("<h2")[0]
    assert "<bdi>obj</bdi></th><th><bdi>iobj</bdi></th><td>2</td><td>1</td>" in section
    assert "obl" not in section


def test_nothing_is_lost(run, tmp_path):
    inputs, model, old = files(tmp_path), tmp_path / "model", tmp_path / "old.html"
    run("malt", "train", Path(__file__).parents[1] / "data/sample-train.conllu", "-m", model, "-c", "fast")
    (tmp_path / "link").symlink_to(inputs[1])
    for target in inputs[0], tmp_path / "link", model, write(tmp_path / "other.conllu", [0]):
        before = target.read_bytes()
        assert run("evaluate", *inputs, "--report", target).exit_code == 2
        assert run("show", inputs[0] if target == inputs[0] else inputs[1], "-o", target).exit_code == 2
        assert target.read_bytes() == before
    old.write_text("old")
    assert run("evaluate", *inputs, tmp_path / "missing", "--report", old).exit_code == 1
    assert old.read_text() == "old"
