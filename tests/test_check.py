"""Finding errors in a treebank."""

import gzip
import json
from itertools import product

import pytest
from models import TRAIN, blanked, with_columns
from trees import sentences

import arcwise
from arcwise.checking.slips import _is_one_edit
from arcwise.errors import ArcwiseWarning
from benchmarks.planting import plant


def text_of(blocks):
    return "".join("".join("\t".join(row) + "\n" for row in rows) + "\n" for rows in blocks)


def suspects(run, text, *arguments):
    result = run("check", "-", "--json", *arguments, input=text)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)["suspects"]


def changed(column, old, new, text=None):
    """In the first word that has the old cell. Also gives that word's place."""
    blocks = sentences(text or TRAIN.read_text())
    number, row = next((i, row) for i, rows in enumerate(blocks, 1) for row in rows if row[column] == old and i > 3)
    row[column] = new
    return text_of(blocks), (number, int(row[0]))


def precision(text, share):
    text, planted = plant(text, share)
    found = arcwise.check(arcwise.Doc.from_conllu(text), top=len(planted))
    return sum((own.sentence, own.word) in planted for own in found) / len(planted)


def test_planted_errors_come_first():
    assert precision(TRAIN.read_text(), 0.04) > 0.5


def test_planted_errors_come_first_in_a_real_treebank(treebanks):
    assert precision(gzip.decompress((treebanks / "wo_wtb" / "train.conllu.gz").read_bytes()).decode(), 0.02) > 0.7


@pytest.mark.parametrize(
    ("name", "column", "old", "new"),
    [
        ("deprel", 7, "nsubj", "nsbuj"),
        ("deprel", 7, "obj", "Obj"),
        ("upos", 3, "NOUN", "NOUM"),
        ("xpos", 4, "NN", "nn"),
    ],
)
def test_near_misses(run, name, column, old, new):
    text, place = changed(column, old, new)
    first, second, *_ = suspects(run, text)
    assert (first["sentence"], first["word"]) == place and first["kind"] == "near-miss" != second["kind"]
    assert first[name] == new and first["likelier"] == {name: old}
    assert text.split("\n")[first["line"] - 1].split("\t")[column] == new


def test_near_misses_in_another_scheme(run):
    blocks = [[[*row[:7], f"my-{row[7]}", *row[8:]] for row in rows] for rows in sentences(TRAIN.read_text())]
    assert not [own for own in suspects(run, text_of(blocks)) if own["kind"] == "near-miss"]
    text, place = changed(7, "my-det", "my-dte", text_of(blocks))
    assert [(own["sentence"], own["word"]) for own in suspects(run, text) if own["kind"] == "near-miss"] == [place]


def test_one_edit_against_all_edits():
    words = ["".join(letters) for n in range(5) for letters in product("abc", repeat=n)]
    for word in words:
        cuts = [(word[:i], word[i:]) for i in range(len(word) + 1)]
        edits = {start + new + end[n:] for start, end in cuts for new in ("", *"abc") for n in (0, 1)}
        edits |= {start + end[1::-1] + end[2:] for start, end in cuts}
        assert all(_is_one_edit(word, other) == (other in edits) for other in words if other != word)


@pytest.mark.parametrize(("old", "new"), [("det", "root"), ("root", "obj")])
def test_root_labels(run, old, new):
    text, place = changed(7, old, new)
    first = suspects(run, text)[0]
    assert (first["sentence"], first["word"], first["kind"], first["likelier"]) == (
        *place,
        "root-label",
        {"deprel": old},
    )


def test_a_phrase_annotated_in_two_ways(run):
    blocks = sentences(TRAIN.read_text())
    original = next(rows for rows in blocks if [row[7] for row in rows[:2]] == ["det", "amod"])
    odd = [[*row[:6], "2", *row[7:]] if row[0] == "1" else row for row in original]
    found = [own for own in suspects(run, text_of([*blocks, original, odd])) if own["kind"] == "variation"]
    assert (found[0]["sentence"], found[0]["word"]) == (len(blocks) + 2, 1)
    assert found[0]["likelier"] == {"head": 3, "deprel": "det"}
    assert f"sentence {blocks.index(original) + 1} and 1 more" in found[0]["reason"]


def test_work_in_progress(run):
    """A broken tree is a suspect, a sentence without heads is none, and both count as sentences."""
    blocks = sentences(TRAIN.read_text())
    blocks[0] = sentences(blanked(text_of(blocks[:1]), 6, 7))[0]
    blocks[1][0][6], blocks[2][1][6], blocks[3][0][6] = "1", "99", "_"
    text, place = changed(3, "PUNCT", "PUNKT", text_of(blocks[4:]))
    found = suspects(run, text_of(blocks[:4]) + text)
    assert [(own["sentence"], own["word"], own["kind"]) for own in found[:4]] == [
        (2, 1, "broken"),
        (3, 2, "broken"),
        (4, 1, "broken"),
        (place[0] + 4, place[1], "near-miss"),
    ]
    assert 1 not in {own["sentence"] for own in found}


def test_a_few_sentences_get_the_plain_checks():
    text = changed(7, "det", "Det")[0]
    with pytest.warns(ArcwiseWarning, match="only slips"):
        found = arcwise.check(arcwise.Doc.from_conllu(text_of(sentences(text)[:10])))
    assert [own.kind for own in found] == ["near-miss"]


@pytest.mark.parametrize("columns", [(3,), (2, 3, 4, 5)])
def test_tags_are_optional(run, columns):
    assert suspects(run, blanked(plant(TRAIN.read_text())[0], *columns))


def test_a_huge_tag_set_is_not_judged(run):
    numbers = iter(range(10**6))
    text = with_columns(TRAIN.read_text() * 5, lambda row: [*row[:3], "_", f"T{next(numbers)}", *row[5:]])
    assert not {"tag", "near-miss"} & {own["kind"] for own in suspects(run, text)}


def test_nothing_to_check(run):
    for text in "", blanked(TRAIN.read_text(), 6, 7):
        result = run("check", "-", input=text)
        assert result.exit_code == 1 and "no trees" in result.stderr


def test_threads_and_clusters_change_nothing(run):
    text = plant(TRAIN.read_text())[0]
    expected = suspects(run, text, "--threads", 1)
    assert suspects(run, text, "--threads", 3) == suspects(run, text, "--cluster", "local", "--threads", 1) == expected
    assert suspects(run, text, "--top", 3) == expected[:3]
    assert [own["score"] for own in expected] == sorted((own["score"] for own in expected), reverse=True)


def test_the_list_and_the_page_keep_text_as_text(run, tmp_path):
    text, (number, word) = changed(7, "nsubj", "nsbuj")
    blocks = sentences(text)
    blocks[number - 1][word - 1][1] = "<script>\x1b"
    (source := tmp_path / "<b>.conllu").write_text(text_of(blocks))
    shown = run("check", source, "--top", 1, "--report", tmp_path / "page.html").stdout
    page = (tmp_path / "page.html").read_text()
    assert f"sentence {number}, word {word}" in shown and "[<script>\\x1b]" in shown and "likelier: nsubj" in shown
    assert not any(bad in page for bad in ("<script", "<b>.", "\x1b")) and page.count("<svg") == 1
    assert 'class="missed"' in page and 'class="wrong"' in page
    assert run("check", source, "--report", source).exit_code == 2
