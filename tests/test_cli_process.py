"""What only a real process shows: imports, pipes, signals and completion."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

DATA = Path(__file__).parents[1] / "data"
TEXT = DATA / "sample-test.conllu"
ARCWISE = [sys.executable, "-m", "arcwise"]


@pytest.fixture(scope="module")
def model(run, tmp_path_factory):
    path = tmp_path_factory.mktemp("process") / "sample.model"
    assert run("malt", "train", DATA / "sample-train.conllu", "-m", path, "-c", "fast").exit_code == 0
    return path


def imported_by(*arguments):
    log = subprocess.run([sys.executable, "-X", "importtime", *arguments], capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in log.stderr.splitlines()}


def test_parsing_imports_only_what_it_needs(model):
    modules = imported_by("-m", "arcwise", "parse", TEXT, "-m", model)
    assert "numpy" in modules
    assert not modules & {"rich", "yaml", "pooch", "requests", "arcwise.cli.train", "arcwise.download"}


def test_numpy_waits_until_its_threads_are_set():
    assert "numpy" not in imported_by("-m", "arcwise", "--version")


def test_a_closed_pipe_ends_the_run_quietly(model):
    reader, writer = os.pipe()
    os.close(reader)
    for arguments in (["parse", TEXT, "-m", model, "--quiet"], ["info", model]):
        result = subprocess.run([*ARCWISE, *arguments], stdout=writer, stderr=subprocess.PIPE)
        assert (result.returncode, result.stderr) == (128 + signal.SIGPIPE, b"")
    os.close(writer)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_one_line(model):
    with open("/dev/full", "wb") as full:
        result = subprocess.run([*ARCWISE, "parse", TEXT, "-m", model, "-q"], stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert b"No space left" in line


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_file(model, tmp_path, number):
    with subprocess.Popen(
        [*ARCWISE, "parse", "-m", model, "-o", tmp_path / "out.conllu", "--quiet"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # a background job inherits an ignored SIGINT
    ) as child:
        while not any(tmp_path.iterdir()):
            child.stdin.write(TEXT.read_bytes())
            child.stdin.flush()
            time.sleep(0.001)
        time.sleep(0.1)
        child.send_signal(number)
        assert (child.wait(60), child.stderr.read()) == (128 + number, b"")
    assert not any(tmp_path.iterdir())


def test_completion():
    request = {"_ARCWISE_COMPLETE": "complete_bash", "COMP_WORDS": "arcwise malt tr", "COMP_CWORD": "2"}
    assert subprocess.check_output(ARCWISE, env=os.environ | request).split() == [b"train"]
