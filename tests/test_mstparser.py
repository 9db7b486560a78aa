"""`arcwise mstparser`."""

import shutil
from pathlib import Path

import pytest

import arcwise
from arcwise.compat.mstparser import mst_settings
from arcwise.compat.mstparser_eval import java_fraction
from arcwise.compat.mstparser_options import read_options

DATA = Path(__file__).parent.parent / "data"
GOLD = "a\t7\nX\tX\nroot\tobl:x\n0\t1\n\nb\t.\nX\tX\nroot\tpunct\n0\t1\n\n"
SYSTEM = "a\t<num>\nX\tX\nroot\tobl\n0\t1\n\nb\t.\nX\tX\nroot\tpunct\n0\t0\n\n"


@pytest.fixture
def mst(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("train", "test"):
        shutil.copy(DATA / f"sample-{name}.conllu", f"{name}.conll")

    def invoke(line, status=0):
        result = run("mstparser", *line.split())
        assert result.exit_code == status, result.stderr
        return result

    return invoke


def figures(result):
    return {name: float(value) for name, value in (line.split(": ") for line in result.stdout.splitlines()[1:])}


def sentences(path):
    return [sentence.split("\n") for sentence in Path(path).read_text().strip().split("\n\n")]


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("decoding", ["proj", "non-proj"])
def test_all_steps_in_one_line(mst, order, decoding):
    learning = f"order:{order} decode-type:{decoding} iters:4"
    result = mst(f"eval gold-file:test.conll test test-file:test.conll train train-file:train.conll {learning}")
    assert figures(result)["Labeled Accuracy"] > 0.7
    assert arcwise.load("dep.model").settings["order"] == order
    assert Path("out.txt").read_text() == arcwise.load("dep.model").parse(Path("test.conll").read_text())


@pytest.mark.parametrize("n_lines", [3, 4])
def test_mst_format(mst, run, n_lines):
    for name in ("train", "test"):
        run("convert", f"{name}.conll", "-o", f"{name}.mst")
        kept = [lines[: n_lines - 1] + lines[-1:] for lines in sentences(f"{name}.mst")]
        Path(f"{name}.mst").write_text("".join("\n".join(lines) + "\n\n" for lines in kept))
    mst("train train-file:train.mst format:MST model-name:a:b iters:4")
    for more, n_more in (("", 0), ("confidence-estimation:KDFix*0.05*50", 1)):
        scores = figures(mst(f"test test-file:test.mst format:MST model-name:a:b eval gold-file:test.mst {more}"))
        assert scores["Unlabeled Accuracy"] > 0.7
        assert ("Labeled Accuracy" in scores) == (n_lines == 4)
        assert {len(lines) for lines in sentences("out.txt")} == {n_lines + n_more}
        assert [lines[:2] for lines in sentences("out.txt")] == [lines[:2] for lines in sentences("test.mst")]


def test_options_of_test(mst):
    assert "-Xmx2g" in mst("-Xmx2g -cp a:b train train-file:train.conll iters:2 create-forest:false").stderr
    result = mst("test test-file:test.conll output-file:- test-k:2 confidence-estimation:KDFix*0.05*50 order:2")
    assert "# rank = 2" in result.stdout
    assert "HeadProb=" in result.stdout
    assert "order:2" in result.stderr


def test_settings():
    line = "train train-file:x order:2 decode-type:non-proj iters:3 training-k:5 loss-type:nopunc"
    expected = {"order": 2, "decoder": "swap", "epochs": 3, "k_best": 5, "punctuation_loss": False}
    assert mst_settings(read_options(line.split())) == ("default", expected)
    expected = {"order": 1, "decoder": "eisner", "epochs": 10, "k_best": 1, "punctuation_loss": True}
    assert mst_settings(read_options(["train", "train-file:x"])) == ("default", expected)


def test_eval_lines(mst):
    Path("gold").write_text(GOLD)
    Path("out.txt").write_text(SYSTEM)
    assert mst("eval gold-file:gold MST").stdout.splitlines() == [
        "EVALUATION PERFORMANCE:",
        "Tokens: 4",
        "Correct: 3",
        "Unlabeled Accuracy: 0.75",
        "Unlabeled Complete Correct: 0.5",
        "Labeled Accuracy: 0.5",
        "Labeled Complete Correct: 0.0",
    ]
    assert list(map(java_fraction, [1.0, 0.001, 0.0005, 0.000125])) == ["1.0", "0.001", "5.0E-4", "1.25E-4"]


@pytest.mark.parametrize(
    ("system", "message"),
    [
        (GOLD.split("b\t")[0] + "b\nX\nroot\n0\n", "out.txt, line 6: Lengths do not match on sentence 2"),
        (GOLD.split("b\t")[0], "gold, line 6: this sentence comes after the end of out.txt"),
        (GOLD.replace("\t.", "\t!"), "out.txt, line 6: the word '!'"),
    ],
)
def test_eval_refuses_other_sentences(mst, system, message):
    Path("gold").write_text(GOLD)
    Path("out.txt").write_text(system)
    assert message in mst("eval gold-file:gold format:MST", status=1).stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train trainfile:x", "did you mean 'train-file'"),
        ("trian", "did you mean 'train'"),
        ("train", "needs train-file:"),
        ("order:2", "nothing to do"),
        ("train train-file: x", "needs a value"),
        ("train train-file:x decode-type:nonproj", "did you mean 'non-proj'"),
        ("train train-file:x iters:0", "whole number"),
        ("train train-file:x discourse-mode:true", "not supported"),
        ("test test-file:x eval gold-file:x test-k:2", "one tree a sentence"),
    ],
)
def test_bad_usage(mst, line, message):
    assert message in mst(line, status=2).stderr


def test_a_missing_file_is_found_before_training(mst):
    assert "absent" in mst("train train-file:train.conll test test-file:absent", status=1).stderr
    assert not Path("dep.model").exists()


def test_a_java_model_is_neither_read_nor_replaced(mst):
    Path("dep.model").write_bytes(b"\xac\xed\x00\x05ur")
    assert "retrain" in mst("test test-file:test.conll", status=1).stderr
    assert "Java" in mst("train train-file:train.conll", status=2).stderr
    assert Path("dep.model").read_bytes() == b"\xac\xed\x00\x05ur"
