"""The commands, run in this process."""

import gzip
import json
from pathlib import Path

import pytest
import yaml

import arcwise
from arcwise.cli.app import COMMANDS
from arcwise.system.config import feature_sets, list_presets

DATA = Path(__file__).parents[1] / "data"
TRAIN, DEV, TEST = (DATA / f"sample-{split}.conllu" for split in ("train", "dev", "test"))

GROUPS = ("malt", "mst", "stack", "tag", "tokenize", "adapt", "induce")


@pytest.fixture(scope="module", params=["malt", "mst"])
def parser(request):
    return request.param


@pytest.fixture(scope="module")
def model(run, parser, tmp_path_factory):
    path = tmp_path_factory.mktemp(parser) / "sample.model"
    result = run(parser, "train", TRAIN, "-m", path, "-c", "fast", "--quiet")
    assert (result.exit_code, result.stdout, result.stderr) == (0, "", "")
    return path


def test_version(run):
    assert run("--version").stdout == f"arcwise {arcwise.__version__}\n"


@pytest.mark.parametrize(
    "command",
    ["", "malt train", "mst parse", "stack train", "stack folds", *(name for name in COMMANDS if name not in GROUPS)],
)
def test_help_has_examples(run, command):
    result = run(*command.split(), "--help")
    assert result.exit_code == 0
    assert f"  arcwise {command}" in result.stdout


def test_a_mistyped_command_gets_a_suggestion(run):
    result = run("prase")
    assert result.exit_code == 2
    assert "'parse'" in result.stderr


def test_training_logs_plain_lines(run, parser, tmp_path):
    result = run(parser, "train", TRAIN, "--dev", DEV, "-m", tmp_path / "m", "-c", "fast")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "epoch 1:" in result.stderr
    assert "LAS" in result.stderr
    assert not {"\r", "\x1b"} & set(result.stderr)


def test_every_way_to_parse_agrees(run, parser, model, tmp_path):
    expected = arcwise.load(model).parse(TEST.read_text("utf-8")).encode()
    assert run("parse", TEST, "-m", model).stdout_bytes == expected
    assert run(parser, "parse", "-m", model, input=TEST.read_bytes()).stdout_bytes == expected
    assert run("parse", TEST, "-", "-m", model, "-o", "-", input=TEST.read_bytes()).stdout_bytes == expected * 2
    result = run("parse", TEST, "-m", model, "-o", tmp_path / "out.gz", "--threads", 2, "--quiet")
    assert (result.stdout, result.stderr) == ("", "")
    assert gzip.decompress((tmp_path / "out.gz").read_bytes()) == expected


def test_the_other_parsers_model_is_refused(run, parser, model):
    result = run("mst" if parser == "malt" else "malt", "parse", TEST, "-m", model)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "`arcwise parse`" in result.stderr


def test_stored_settings_train_the_same_model(run, parser, model, tmp_path):
    (tmp_path / "same.yaml").write_bytes(run("info", model, "--config").stdout_bytes)
    assert run(parser, "train", TRAIN, "-m", tmp_path / "m", "-c", tmp_path / "same.yaml").exit_code == 0
    assert (tmp_path / "m").read_bytes() == model.read_bytes()


def test_info(run, model):
    facts = json.loads(run("info", model, "--json").stdout)
    assert facts == yaml.safe_load(run("info", model).stdout)
    assert facts.keys() == arcwise.load(model).describe().keys()


@pytest.mark.parametrize("preset", list_presets(), ids=lambda preset: f"{preset.parser}:{preset.name}")
def test_presets_are_listed_and_can_be_copied(run, preset, tmp_path):
    assert preset.description
    assert preset.description in run("config").stdout
    printed = run("config", preset.parser, preset.name)
    assert printed.exit_code == 0
    (tmp_path / "my.yaml").write_bytes(printed.stdout_bytes)
    assert run("config", f"{preset.parser}:{tmp_path}/my.yaml").stdout == printed.stdout


def test_feature_sets_are_listed_and_printed(run):
    assert feature_sets()
    for name, path in feature_sets().items():
        assert name in run("config", "features").stdout
        assert run("config", "features", name).stdout_bytes == path.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("malt train gone.conllu -m m", 1, "gone.conllu"),
        ("malt train gone.conllu -m m -c fats", 2, "did you mean 'fast'"),
        ("mst train gone.conllu -m m --set single_rot=true", 2, "single_root"),
        ("malt train gone.conllu -m notes.txt", 2, "not an arcwise model"),
        ("malt train gone.conllu -m nowhere/m", 2, "does not exist"),
        ("malt train gone.conllu -m -", 2, "name of a file"),
        ("malt train notes.txt -m m", 1, "notes.txt, line 1"),
        ("parse -m gone.model", 1, "gone.model"),
        ("parse -m notes.txt", 1, "not an arcwise model"),
        ("parse -m m --encoding utf-9", 2, "utf-9"),
        ("parse -m m --threads 0", 2, "--threads"),
        ("info .", 1, "not a regular file"),
        ("config mlat", 2, "did you mean 'malt'"),
        ("config features nothing", 2, "no feature set"),
        ("config --set a=1", 2, "name the parser"),
    ],
)
def test_failures(run, tmp_path, monkeypatch, arguments, status, message):
    monkeypatch.chdir(tmp_path)
    Path("notes.txt").write_text("Some notes.\n")
    result = run(*arguments.split())
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("notes.txt", "Some notes.\n")]
