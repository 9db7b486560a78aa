"""Training that is stopped and resumed, and jobs that go wrong. Other faults are in test_cli_process and test_files."""

import json
import resource
import signal
import subprocess
import sys
import time

import pytest
from models import DEV, TEST, TRAIN, Messages, model_bytes, trained, word_salad

import arcwise
from arcwise.errors import UsageError
from arcwise.learning.checkpoints import Checkpoint

ARCWISE = [sys.executable, "-m", "arcwise"]


class Stopped(Exception):
    pass


class StopAfter(Messages):
    def __init__(self, n_epochs):
        super().__init__()
        self.n_epochs = n_epochs

    def epoch(self, task, number, figures):
        super().epoch(task, number, figures)
        if len(self.epochs) > self.n_epochs:
            raise Stopped


def learn(kind, **options):
    options["settings"] = ["epochs=6", *options.get("settings", [])]
    return arcwise.train_tagger(TRAIN, **options) if kind == "tag" else arcwise.train(kind, TRAIN, **options)


def wait_for(condition, process):
    deadline = time.monotonic() + 60
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("dev", [None, DEV])
@pytest.mark.parametrize(("kind", "stop"), [("malt", 3), ("mst", 1), ("mst", 5), ("mst", 8), ("tag", 2), ("tag", 9)])
def test_resuming_gives_the_bytes_of_an_unbroken_run(kind, stop, dev, tmp_path):
    whole, rest, path = Messages(), Messages(), tmp_path / "checkpoint"
    expected = model_bytes(learn(kind, dev=dev, progress=whole), tmp_path)
    with pytest.raises(Stopped):
        learn(kind, dev=dev, checkpoint=Checkpoint(path), progress=StopAfter(stop))
    resumed = learn(kind, dev=dev, checkpoint=Checkpoint(path, resume=True), progress=rest)
    assert model_bytes(resumed, tmp_path) == expected
    assert len(rest.epochs) == len(whole.epochs) - stop


@pytest.mark.parametrize("change", [{"seed": 2}, {"dev": DEV}, {"settings": ["exploration=0.5"]}], ids=str)
def test_resuming_another_run_is_refused(change, tmp_path):
    learn("malt", checkpoint=Checkpoint(tmp_path / "checkpoint"))
    with pytest.raises(UsageError, match="other data or settings"):
        learn("malt", checkpoint=Checkpoint(tmp_path / "checkpoint", resume=True), **change)


def test_sigterm_saves_a_checkpoint_that_the_same_command_finishes(tmp_path):
    model, log = tmp_path / "model", tmp_path / "log.jsonl"
    command = [*ARCWISE, "malt", "train", TRAIN, "-m", model, "--set", "epochs=400", "--resume", "--log", log, "-q"]
    with subprocess.Popen(command) as process:
        wait_for(lambda: log.exists() and log.read_text().count("\n") > 2, process)
        process.terminate()
    assert process.returncode == 143
    assert sorted(path.name for path in tmp_path.iterdir()) == ["log.jsonl", "model.checkpoint"]
    subprocess.run(command, check=True)
    assert [json.loads(line)["epoch"] for line in log.read_text().splitlines()] == list(range(1, 401))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["log.jsonl", "model"]
    assert model.read_bytes() == model_bytes(trained("malt epochs=400"), tmp_path)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_inside_a_long_kernel_spares_the_old_target(number, tmp_path):
    """The one block would take minutes."""
    trained("mst decoder=gibbs epochs=1 iterations=1").save(tmp_path / "model")
    (tmp_path / "in").write_text(word_salad([190] * 60))
    (tmp_path / "out").write_text("old")
    command = [*ARCWISE, "parse", "in", "-m", "model", "-o", "out", "--k-best", "1000", "--threads", "1"]
    with subprocess.Popen(
        command, cwd=tmp_path, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        wait_for(lambda: any(tmp_path.glob(".out*")), process)
        time.sleep(0.3)
        process.send_signal(number)
        process.wait(10)
    assert (tmp_path / "out").read_text() == "old"
    assert number == signal.SIGKILL or (process.returncode == 130 and not any(tmp_path.glob(".out*")))


@pytest.mark.parametrize(
    "command", [["parse", TRAIN, "-m", "old", "-o", "text"], ["malt", "train", TRAIN, "-m", "old"]]
)
def test_running_out_of_room_spares_the_old_target(command, tmp_path):
    trained("malt:fast").save(tmp_path / "old")
    (tmp_path / "text").write_text("old")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = subprocess.run(
        [*ARCWISE, *command, "-q"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_two_jobs_with_one_target_leave_one_whole_output(tmp_path):
    trained("malt:fast").save(tmp_path / "model")
    texts = [TRAIN.read_text() * 100, TEST.read_text() * 800]
    for name, text in zip("ab", texts, strict=True):
        (tmp_path / name).write_text(text)
    jobs = [
        subprocess.Popen([*ARCWISE, "parse", name, "-m", "model", "-o", "out", "-q"], cwd=tmp_path) for name in "ab"
    ]
    assert [job.wait() for job in jobs] == [0, 0]
    assert (tmp_path / "out").read_text() in map(trained("malt:fast").parse, texts)
