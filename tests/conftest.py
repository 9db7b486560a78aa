import os
from pathlib import Path

import pytest
from hypothesis import settings
from typer.testing import CliRunner

import arcwise.neural  # noqa: F401  (turns telemetry off before any test imports ONNX Runtime)

settings.register_profile("arcwise", derandomize=True, deadline=None, database=None)
settings.load_profile("arcwise")


@pytest.fixture(scope="session")
def treebanks():
    """The folder of real treebanks, laid out as NAME/train.conllu.gz."""
    folder = os.environ.get("ARCWISE_TREEBANKS")
    if not folder:
        pytest.skip("needs real treebanks: set ARCWISE_TREEBANKS")
    if not os.path.isdir(folder):
        pytest.fail(f"ARCWISE_TREEBANKS names {folder}, which is not a folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def run():
    """Runs the command line in this process: `run("info", path, input=b"...")`.

    The result has `exit_code`, `stdout`, `stdout_bytes` and `stderr`. An unexpected exception fails the test.
    """
    from arcwise.cli.app import app

    def invoke(*arguments, input=None):
        arguments = [str(argument) for argument in arguments]
        return CliRunner().invoke(app, arguments, input=input, catch_exceptions=False, prog_name="arcwise")

    return invoke
