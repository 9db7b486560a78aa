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
    assert not modules & {"rich", "yaml", "pooch", "requests", "arcwise.cli.train", "arcwise.treebank.download"}


def test_numpy_waits_until_its_threads_are_set():
    assert "numpy" not in imported_by("-m", "arcwise", "--version")


def test_a_closed_pipe_ends_the_run_quietly(model):
    reader, writer = os.pipe()
    os.close(reader)
    for arguments in (["parse", TEXT, "-m", model, "--quiet"], ["info", model]):
        result = subprocess.run([*ARCWISE, *arguments], stdout=writer, stderr=subprocess.PIPE)
        assert (result.returncode, result.stderr) == (128 + signal.SIGPIPE, b"")
    os.close(writer)


def redirected(redirection, *arguments):
    if "/dev/full" in redirection and not os.path.exists("/dev/full"):
        pytest.skip("needs /dev/full")
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", *ARCWISE, *arguments]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(("redirection", "cause"), [(">/dev/full", "No space left"), (">&-", "it is closed")])
def test_an_unwritable_output_is_one_line(model, redirection, cause):
    for arguments in (["parse", TEXT, "-m", model, "-q"], ["info", model], ["--help"], ["--version"]):
        result = redirected(redirection, *arguments)
        [line] = result.stderr.splitlines()
        assert result.returncode == 1 and cause in line


def test_a_closed_input_is_one_line(model):
    result = redirected("<&-", "parse", "-m", model)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and "standard input" in line and "it is closed" in line


@pytest.mark.parametrize("redirection", ["2>/dev/full", "2>&-", "<&- >&- 2>&-"])
def test_training_needs_no_standard_stream(model, tmp_path, redirection):
    result = redirected(redirection, "malt", "train", DATA / "sample-train.conllu", "-m", tmp_path / "m", "-c", "fast")
    assert (result.returncode, result.stdout) == (0, "")
    assert (tmp_path / "m").read_bytes() == model.read_bytes()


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


def test_a_signal_inside_a_finaliser_is_not_lost():
    code = """
import signal, time
from arcwise.cli import signals
signals.GRACE = 30
signal.signal(signal.SIGINT, signal.SIG_DFL)
signals.handle_signals()
class Future:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)
try:
    Future()
    time.sleep(60)
finally:
    print("unwound")
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True)
    assert (result.returncode, result.stdout, result.stderr) == (128 + signal.SIGINT, b"unwound\n", b"")
