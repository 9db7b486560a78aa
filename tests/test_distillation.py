"""`arcwise train --teacher`: the labelled text on disk, and its parts."""

from itertools import chain

import numpy as np
import pytest
from models import DEV, TEST, TRAIN, trained, word_salad

import arcwise
from arcwise.adaptation import pool, self_training, unlabeled
from arcwise.adaptation.labelling import Labeller
from arcwise.learning import Job
from arcwise.treebank import ReadOptions
from arcwise.treebank.keys import sentence_keys

NETWORK = ["device=cpu", "network.hidden=16", "network.embedding=16", "epochs=2"]


@pytest.fixture
def files(tmp_path):
    trained("pipeline:fast").save(tmp_path / "teacher")
    for name, path in ("a.txt", DEV), ("b.txt", TEST):
        (tmp_path / name).write_text(arcwise.read(path).text)
    return tmp_path


@pytest.fixture
def labelled(monkeypatch):
    """The number of words that teachers have been given."""
    sizes, selected = [], Labeller._selected
    monkeypatch.setattr(Labeller, "_selected", lambda self, batch: sizes.append(batch.n_words) or selected(self, batch))
    return sizes


def command(files, *options):
    texts = files / "a.txt", files / "b.txt"
    return (
        "train",
        TRAIN,
        "-c",
        "fast",
        "--teacher",
        files / "teacher",
        "--unlabeled",
        *texts,
        "-m",
        files / "new",
        *options,
    )


def test_a_linear_student_takes_prose_and_leaves_only_its_model(run, files):
    before = set(files.iterdir())
    assert run(*command(files)).exit_code == 0
    model = arcwise.load(files / "new")
    assert [step.name for step in model.steps] == ["tokenizer", "tagger", "parser"]
    assert model.training["words"] == 953 and model.training["model-labelled words"] > 250
    assert set(files.iterdir()) - before == {files / "new"}


def test_a_stopped_run_labels_nothing_twice(run, files, labelled, monkeypatch):
    run(*command(files))
    whole, first = arcwise.load(files / "new").digest(), labelled.copy()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(self_training, "_report", lambda *_: 1 / 0)
        run(*command(files))
    assert len(list((files / "new.checkpoint.labelled").iterdir())) == 2
    assert run(*command(files)).exit_code == 0
    assert sorted(labelled) == sorted(first * 2)
    assert arcwise.load(files / "new").digest() == whole


def test_the_teacher_gets_only_the_sample(run, files, labelled):
    assert run(*command(files, "--max-words", 60)).exit_code == 0
    assert 40 < sum(labelled) == arcwise.load(files / "new").training["model-labelled words"] <= 60


def test_workers_label_the_same(run, files):
    pytest.importorskip("distributed")
    digests = set()
    for options in ["--threads", 1], ["--cluster", "local", "--threads", 2]:
        assert run(*command(files, *options)).exit_code == 0
        digests.add(arcwise.load(files / "new").digest())
    assert len(digests) == 1


@pytest.mark.parametrize("options", [["--teacher", "x"], ["--unlabeled", DEV], ["--max-words", 5]])
def test_a_teacher_and_text_need_each_other(run, tmp_path, options):
    result = run("train", TRAIN, *options, "-m", tmp_path / "new")
    assert result.exit_code == 2 and "--teacher" in result.stderr


@pytest.fixture
def texts(monkeypatch):
    for module in pool, self_training, unlabeled:
        monkeypatch.setattr(module, "HELD_WORDS", 1000)
    return [arcwise.Doc.from_conllu(word_salad([10] * 20, seed)) for seed in range(14)]


def test_each_pass_has_every_sentence_once_in_parts_of_bounded_size(texts, tmp_path):
    labeller = Labeller([trained("malt:fast")], "all", 0, 1)
    filled = pool.Pool.fill(tmp_path, texts, labeller, ReadOptions(), Job(texts[0]))
    stream = filled.stream(texts[0], 10**9, 1)
    assert (stream.n_words, stream.n_parts) == (2800, 3)
    parts = [sentence_keys(stream.part(number)[0].batch).tolist() for number in range(6)]
    everything = sorted(np.concatenate([sentence_keys(text.batch) for text in texts]).tolist())
    assert sorted(chain(*parts[:3])) == sorted(chain(*parts[3:])) == everything
    assert max(map(len, parts)) <= 100 and parts[0] != parts[3]
    assert filled.stream(texts[0], 1500, 1).n_words == 1400


@pytest.mark.parametrize(("parser", "n_words"), [("mst:neural", 2800), ("malt:neural", 1000)])
def test_a_graph_network_streams_all_the_text(texts, files, parser, n_words):
    pytest.importorskip("torch")
    student = arcwise.distil(TRAIN, texts, files / "teacher", settings=[f"parser={parser}", *NETWORK], threads=1)
    assert student.training["model-labelled words"] == n_words
    assert [step.name for step in student.steps] == ["tokenizer", "parser"]
    assert all(word.upos and word.lemma and word.deprel for word in student("Dogs bark.").words)
