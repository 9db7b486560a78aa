"""Checkpoints, --resume and --log."""

import json
import shutil
from functools import partial
from pathlib import Path

import pytest
from encoders import make_encoder

import arcwise
from arcwise.adaptation.fine_tuning import fine_tune
from arcwise.adaptation.self_training import self_train
from arcwise.learning.checkpoints import Checkpoint
from arcwise.progress import Progress

TRAIN, DEV = (Path(__file__).parents[1] / "data" / f"sample-{name}.conllu" for name in ("train", "dev"))


class Copying(Checkpoint):
    """Leaves a copy of the file after each epoch."""

    def __init__(self, path):
        super().__init__(path)
        self.copies = []

    def keep(self, phase, state):
        super().keep(phase, state)
        self.copies.append(shutil.copy(self.path, f"{self.path}.{len(self.copies)}"))


class Work(Progress):
    """Counts epochs and folds."""

    count = 0

    def start(self, task, total, unit):
        self.count += total if unit in ("epochs", "folds") else 0


def training(kind, *settings, **options):
    return partial(arcwise.train, kind, TRAIN, settings=settings, **options)


LSTM = "epochs=3", "network.hidden=8", "network.embedding=8", "device=cpu"
RUNS = {
    "malt": (training("malt", "epochs=6", dev=DEV), 1),
    "beam": (training("malt", "epochs=2", "beam=4", weights=[1.5]), 1),
    "malt with a tagger": (training("malt", "epochs=2", "tagger.epochs=2", "tagger.folds=3"), 1),
    "mst": (training("mst", "epochs=4"), 1),
    "rerank": (training("mst", "epochs=2", "decoder=rerank", dev=DEV), 3),
    "tag": (training("tag", "epochs=3", dev=DEV), 2),
    "dmv": (training("dmv", "iterations=4"), 1),
    "neural malt": (training("malt", *LSTM, config="neural", dev=DEV), 1),
    "neural mst": (training("mst", *LSTM, config="neural"), 1),
}


def check_resumes(train, step, folder, *, counts_all=True):
    def saved(**options):
        train(threads=1, **options).save(folder / "model")
        return (folder / "model").read_bytes()

    unbroken, checkpoint = saved(), Copying(folder / "checkpoint")
    assert saved(checkpoint=checkpoint) == unbroken
    assert len(checkpoint.copies) > 1
    for n_done, copy in list(enumerate(checkpoint.copies, 1))[::step]:
        work = Work()
        assert saved(checkpoint=Checkpoint(copy, resume=True, interval=1e9), progress=work) == unbroken
        n_left = len(checkpoint.copies) - n_done
        assert work.count == n_left or (work.count < n_left and not counts_all)


@pytest.mark.parametrize("name", RUNS)
def test_resuming_from_any_epoch_gives_the_same_bytes(tmp_path, name):
    if "neural" in name:
        pytest.importorskip("torch")
    check_resumes(*RUNS[name], tmp_path)


def test_a_transformer_resumes(tmp_path):
    pytest.importorskip("transformers")
    encoder = make_encoder(tmp_path / "encoder", "bert")
    check_resumes(training("mst", "epochs=3", f"encoder={encoder}", "device=cpu", config="transformer"), 1, tmp_path)


def test_a_stack_resumes(tmp_path):
    settings = ["epochs=2", "guide1.epochs=2", "guide2.epochs=2"]
    train = partial(arcwise.stack, TRAIN, "malt", ["malt:fast", "mst:fast"], folds=2, settings=settings, dev=DEV)
    check_resumes(train, 2, tmp_path, counts_all=False)  # guides train without a display


def test_adaptation_resumes(tmp_path):
    arcwise.train("malt", TRAIN, config="fast", settings=["epochs=3"]).save(old := tmp_path / "old")
    check_resumes(partial(fine_tune, old, DEV), 1, tmp_path)
    (tmp_path / "checkpoint").unlink()
    check_resumes(partial(self_train, TRAIN, DEV, parser=old, selection="all", rounds=2), 2, tmp_path)


@pytest.fixture
def stopped(tmp_path):
    """A model's path, beside the checkpoint of the first of two epochs."""
    checkpoint = Copying(tmp_path / "all")
    arcwise.train("malt", TRAIN, settings=["epochs=2"], checkpoint=checkpoint)
    shutil.move(checkpoint.copies[0], tmp_path / "model.checkpoint")
    return tmp_path / "model"


def train(run, model, *options, data=TRAIN):
    return run("malt", "train", data, "-m", model, "--set", "epochs=2", *options)


def test_changed_data_or_settings_are_refused(run, stopped, tmp_path):
    checkpoint = tmp_path / "model.checkpoint"
    before = checkpoint.read_bytes()
    (edited := tmp_path / "edited.conllu").write_bytes(TRAIN.read_bytes().replace(b"\tNOUN\t", b"\tVERB\t", 1))
    for cause, result in {
        "training data": train(run, stopped, "--resume", data=edited),
        "dev data": train(run, stopped, "--resume", "--dev", DEV),
        "--seed": train(run, stopped, "--resume", "--seed", 2),
        "--weights": train(run, stopped, "--resume", "--weights", 2),
        "tagger": train(run, stopped, "--resume", "--tagger"),
        "moves.margin": train(run, stopped, "--resume", "--set", "moves.margin=7.5"),
    }.items():
        assert result.exit_code == 2 and f"({cause})" in result.stderr
    assert checkpoint.read_bytes() == before and not stopped.exists()
    assert train(run, stopped, "--resume", "--threads", 3, data=shutil.copy(TRAIN, edited)).exit_code == 0
    assert stopped.exists() and not checkpoint.exists()


def test_a_checkpoint_is_no_model_and_replaces_no_other_file(run, stopped, tmp_path):
    checkpoint = tmp_path / "model.checkpoint"
    assert "is a checkpoint" in run("parse", DEV, "-m", checkpoint).stderr
    assert train(run, checkpoint).exit_code == 2
    checkpoint.write_bytes(checkpoint.read_bytes()[:-1])
    assert "damaged" in train(run, stopped, "--resume").stderr
    assert "starts again" in train(run, stopped).stderr
    for other in (b"notes", stopped.read_bytes()):
        checkpoint.write_bytes(other)
        assert train(run, stopped).exit_code == 2
        assert checkpoint.read_bytes() == other


def test_resume_without_a_checkpoint_starts_from_the_beginning(run, tmp_path):
    result = train(run, tmp_path / "model", "--resume")
    assert result.exit_code == 0 and "from the beginning" in result.stderr


def test_the_log_has_each_epoch_once(run, stopped, tmp_path):
    log = tmp_path / "log.jsonl"

    def records():
        return [json.loads(line) for line in log.read_text().splitlines()]

    for _ in range(2):
        train(run, tmp_path / "other", "--log", log, "--dev", DEV, "--quiet")
        assert [list(record) for record in records()] == [["task", "epoch", "seconds", "UAS", "LAS"]] * 2
    first = records()[0]
    train(run, stopped, "--log", log, "--resume")
    assert records()[0] == first and [record["epoch"] for record in records()] == [1, 2]
    assert "LAS" not in records()[1]


def test_the_log_replaces_no_other_file(run, tmp_path):
    data = shutil.copy(TRAIN, tmp_path)
    for log in (data, tmp_path / "model", tmp_path / "model.checkpoint"):
        assert train(run, tmp_path / "model", "--log", log, data=data).exit_code == 2
    assert Path(data).read_bytes() == TRAIN.read_bytes()


def test_a_matching_checkpoint_is_used_without_being_asked(run, stopped, tmp_path):
    assert "resuming from" in train(run, stopped).stderr
    assert "resuming from" not in train(run, tmp_path / "unbroken").stderr
    assert stopped.read_bytes() == (tmp_path / "unbroken").read_bytes()
