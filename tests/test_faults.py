"""No fault leaves a partial target or harms an old one."""

import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import arcwise
from arcwise.errors import ModelError
from arcwise.system.files import open_output

TRAIN, DEV = (Path(__file__).parents[1] / "data" / f"sample-{name}.conllu" for name in ("train", "dev"))
ARCWISE = [sys.executable, "-m", "arcwise"]
PATIENCE = 30  # seconds


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("faults") / "model"
    arcwise.train("malt", TRAIN, settings=["epochs=1"]).save(path)
    return path


@contextmanager
def started(*arguments, most_bytes=None):
    def prepare():
        for number in signal.SIGINT, signal.SIGHUP:  # a background job may inherit them ignored
            signal.signal(number, signal.SIG_DFL)
        if most_bytes:
            resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

    command = [*ARCWISE, *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=prepare) as child:
        try:
            yield child
        finally:
            child.kill()


def wait_until(is_ready, child):
    deadline = time.monotonic() + PATIENCE
    while not is_ready():
        assert child.poll() is None and time.monotonic() < deadline
        time.sleep(0.002)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize(
    ("kind", "number", "interval"),
    [
        ("malt", signal.SIGTERM, 1000),
        ("mst", signal.SIGTERM, 1000),
        ("malt", signal.SIGKILL, 0),
        ("tag", signal.SIGINT, 0),
    ],
)
def test_stopped_training_spares_the_old_model_and_resumes(run, model, tmp_path, kind, number, interval):
    target, log = tmp_path / "model", tmp_path / "log"
    target.write_bytes(model.read_bytes())
    command = kind, "train", TRAIN, "--set", "epochs=40", "--threads", 2, "-m"
    with started(*command, target, "--log", log, "--checkpoint-every", interval) as child:
        wait_until(lambda: log.exists() and log.read_text().count("\n") >= 5, child)
        child.send_signal(number)
        assert child.wait(PATIENCE) == (-number if number == signal.SIGKILL else 128 + number)
        assert "Traceback" not in child.stderr.read()
    assert target.read_bytes() == model.read_bytes()
    assert number == signal.SIGKILL or names(tmp_path) == ["log", "model", "model.checkpoint"]
    assert "resuming from" in run(*command, target, "--resume").stderr
    run(*command, tmp_path / "unbroken")
    assert target.read_bytes() == (tmp_path / "unbroken").read_bytes()
    assert not (tmp_path / "model.checkpoint").exists()


@pytest.fixture(scope="module")
def long_sentences(tmp_path_factory):
    path = tmp_path_factory.mktemp("long") / "long.conllu"
    sentence = "".join(f"{i}\tw{i % 97}\t_\tNOUN\t_\t_\t{i - 1}\tdep\t_\t_\n" for i in range(1, 10_001))
    path.write_text(f"{sentence}\n" * 20)
    return path


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_beam_training_inside_its_kernel(long_sentences, tmp_path, number):
    options = "--set", "beam=64", "--weights", 100  # one epoch, in one call, would take minutes
    with started("malt", "train", long_sentences, "-m", tmp_path / "model", *options) as child:
        assert "sentences" in child.stderr.readline()
        time.sleep(1)
        child.send_signal(number)
        assert child.wait(PATIENCE) == 128 + number
    assert names(tmp_path) == []


@pytest.mark.parametrize(("number", "threads"), [(signal.SIGINT, 1), (signal.SIGHUP, 2), (signal.SIGKILL, 1)])
def test_a_signal_while_parsing_long_sentences_spares_the_old_output(long_sentences, tmp_path, number, threads):
    arcwise.train("mst", DEV, settings=["epochs=1"]).save(slow := tmp_path / "model")
    (target := tmp_path / "out").write_text("old")
    with started("parse", *[long_sentences] * 50, "-m", slow, "-o", target, "--threads", threads) as child:
        wait_until(lambda: len(names(tmp_path)) > 2, child)
        time.sleep(0.2)
        child.send_signal(number)
        assert child.wait(PATIENCE) == (-number if number == signal.SIGKILL else 128 + number)
    assert target.read_text() == "old"
    assert number == signal.SIGKILL or names(tmp_path) == ["model", "out"]


@pytest.mark.parametrize("name", ["model", "out.conllu", "out.conllu.gz"])
def test_a_full_disk_spares_the_old_target(model, tmp_path, name):
    """A limit on the size of files fails a write part of the way, as a full disk does."""
    target, old = tmp_path / name, model.read_bytes() if name == "model" else b"old"
    target.write_bytes(old)
    training = "malt", "train", DEV, "--set", "epochs=2", "--checkpoint-every", 0, "-m"
    with started(
        *(training if name == "model" else ("parse", TRAIN, "-m", model, "-o")), target, most_bytes=1000
    ) as child:
        messages = child.communicate(timeout=PATIENCE)[1]
    assert child.returncode == 1 and f"error: {target}: cannot be written" in messages.splitlines()[-1]
    assert ("warning: no checkpoint was saved" in messages) == (name == "model")
    assert target.read_bytes() == old and names(tmp_path) == [name]


@pytest.mark.parametrize("folder", ["missing", "locked", "file"])
def test_a_bad_folder_is_found_before_the_input_is_read(run, model, tmp_path, folder):
    if folder == "locked" and os.geteuid() == 0:
        pytest.skip("root may write anywhere")
    (tmp_path / "locked").mkdir(0o500)
    (tmp_path / "file").touch()
    (bad := tmp_path / "bad.conllu").write_text("not a treebank\n")
    for command in (
        *((kind, "train", bad, "-m") for kind in ("malt", "mst", "tag")),
        ("malt", "train", bad, "-m", tmp_path / "model", "--log"),
        ("parse", bad, "-m", model, "-o"),
    ):
        result = run(*command, tmp_path / folder / "target")
        assert result.exit_code in (1, 2) and "target" in result.stderr and "bad.conllu" not in result.stderr


def test_two_outputs_to_one_target_never_mix(tmp_path):
    target = tmp_path / "out"
    with open_output(target) as first:
        first.write(b"first\n")
        with open_output(target) as second:
            second.write(b"second\n")
            first.write(b"again\n")
        assert target.read_bytes() == b"second\n"
    assert target.read_bytes() == b"first\nagain\n" and names(tmp_path) == ["out"]


def test_two_trainings_of_one_target_leave_one_whole_model(run, tmp_path):
    command = "malt", "train", TRAIN, "--checkpoint-every", 0, "-m", tmp_path / "model", "--seed"
    with started(*command, 1) as first, started(*command, 2) as second:
        assert (first.wait(PATIENCE), second.wait(PATIENCE)) == (0, 0)
    assert names(tmp_path) == ["model"]
    left = (tmp_path / "model").read_bytes()
    run(*command, arcwise.load(tmp_path / "model").training["seed"])
    assert (tmp_path / "model").read_bytes() == left


def test_a_truncated_or_damaged_model_is_refused_by_name(run, model, tmp_path):
    whole, damaged = model.read_bytes(), tmp_path / "damaged"
    (target := tmp_path / "out").write_text("old")
    for place in (0, 7, 20, 45, 500, len(whole) // 2, len(whole) - 1):
        for contents in (whole[:place], whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]):
            damaged.write_bytes(contents)
            result = run("parse", DEV, "-m", damaged, "-o", target)
            assert result.exit_code == 1 and str(damaged) in result.stderr
    assert target.read_text() == "old" and names(tmp_path) == ["damaged", "out"]


@pytest.mark.parametrize("load", ["load", "load_tagger"])
def test_a_missing_model_is_refused_by_name(tmp_path, load):
    with pytest.raises(ModelError, match="absent: the model cannot be read: No such file"):
        getattr(arcwise, load)(tmp_path / "absent")
